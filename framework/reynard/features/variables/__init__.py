"""User and room variables, and object messages."""
