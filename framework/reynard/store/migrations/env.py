"""Alembic runs this file for an upgrade. The connection is in a transaction, which the store commits."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="reynard_format")
context.run_migrations()
