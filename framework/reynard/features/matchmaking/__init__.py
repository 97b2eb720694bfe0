"""Getting people into the same room: quick joins, a rated queue, invitations, and an owner's powers."""
