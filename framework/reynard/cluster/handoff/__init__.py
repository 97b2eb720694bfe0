"""Moves a user to the node that has their room."""
