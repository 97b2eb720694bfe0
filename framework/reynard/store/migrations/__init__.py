"""Alembic's scripts. They are loaded only for a store in an older format."""
