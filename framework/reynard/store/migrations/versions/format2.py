"""Keys that expire."""

from alembic import op
from sqlalchemy import BigInteger, Column, text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("reynard_entries", Column("expires_at", BigInteger))
    expires = text("expires_at IS NOT NULL")
    op.create_index(
        "reynard_entries_expiry", "reynard_entries", ["expires_at"], sqlite_where=expires, postgresql_where=expires
    )
