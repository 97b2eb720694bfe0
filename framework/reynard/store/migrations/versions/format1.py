"""Versioned values under keys."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, String

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "reynard_entries",
        Column("namespace", LargeBinary, primary_key=True),
        Column("key", LargeBinary, primary_key=True),
        Column("version", BigInteger, nullable=False),
        Column("value", LargeBinary, nullable=False),
    )
    state = op.create_table(
        "reynard_state",
        Column("owner", String(64), primary_key=True),
        Column("version", BigInteger, nullable=False),
    )
    op.bulk_insert(state, [{"owner": "", "version": 0}])
