"""The tables of the current format, and how a database gets them."""

from pathlib import Path

from sqlalchemy import BigInteger, Column, Connection, Index, LargeBinary, MetaData, String, Table, select

from .errors import StoreError

# Alembic's revisions, oldest first. Listing them here spares a server that has nothing to upgrade from importing it.
FORMATS = ("1", "2")

metadata = MetaData()
entries = Table(
    "reynard_entries",
    metadata,
    Column("namespace", LargeBinary, primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("version", BigInteger, nullable=False),
    # After the version, so that SQLite finds that without walking a long value.
    Column("value", LargeBinary, nullable=False),
    # Milliseconds since 1970, or NULL for a key that stays.
    Column("expires_at", BigInteger),
)
_expires = entries.c.expires_at.is_not(None)
Index("reynard_entries_expiry", entries.c.expires_at, sqlite_where=_expires, postgresql_where=_expires)
# One row: the server or node that opened the store last, and the highest version that has been given out.
state = Table(
    "reynard_state",
    metadata,
    Column("owner", String(64), primary_key=True),
    Column("version", BigInteger, nullable=False),
)
formats = Table("reynard_format", MetaData(), Column("version_num", String(32), primary_key=True))


def checkFormat(connection: Connection, name: str) -> None:
    """Only reads."""
    found = connection.scalar(select(formats.c.version_num))
    if found is not None and found not in FORMATS:
        raise StoreError(
            f"The store {name} has format {found}, from a newer release of Reynard. This one reads formats up to "
            f"{FORMATS[-1]}. Upgrade Reynard, or restore a backup. The store has not been changed."
        )


def makeCurrent(connection: Connection, name: str, mayUpgrade: bool) -> None:
    """Creates or upgrades the tables, within the caller's transaction."""
    if not connection.dialect.has_table(connection, formats.name):
        metadata.create_all(connection, checkfirst=False)
        formats.create(connection)
        connection.execute(state.insert().values(owner="", version=0))
        connection.execute(formats.insert().values(version_num=FORMATS[-1]))
    elif connection.scalar(select(formats.c.version_num)) != FORMATS[-1]:
        checkFormat(connection, name)
        if not mayUpgrade:
            raise StoreError(f"The store {name} has an older format. Start this release's server once, to upgrade it.")
        _upgrade(connection)


def _upgrade(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        # Importing Alembic may take longer than a node's transaction may stand idle.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
