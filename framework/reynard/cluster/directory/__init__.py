"""Which node has each user and each room."""
