"""A store in PostgreSQL, through psycopg."""

import contextlib
import hashlib
import math
import os
import secrets
import socket
from collections.abc import Sequence
from typing import Any

from sqlalchemy import URL, BigInteger, Connection, LargeBinary, NullPool, create_engine, event, text
from sqlalchemy.dialects import postgresql
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, OperationalError

from .backend import Backend, Row
from .errors import StoreError
from .keys import encodeKey
from .sql import SqlStore
from .urls import BAD_URL, postgresqlUrl

_CLAIM = int.from_bytes(b"reynard")
_OPENING = _CLAIM + 1
_LOCK_NOT_AVAILABLE = "55P03"
_READ_ONLY = "25006"

# Settings that the server's version lacks are passed over.
_CONFIGURE = text(
    "SELECT set_config(name, wanted, false) FROM pg_settings"
    " JOIN unnest(CAST(:names AS text[]), CAST(:values AS text[])) AS chosen(name, wanted) USING (name)"
)
_BE_DURABLE = text(
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
)
_END_EARLIER_CONNECTIONS = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = :name AND pid <> pg_backend_pid()"
)
_END_STUCK_TRANSACTION = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
    " AND application_name LIKE :name AND xact_start < now() - :milliseconds * interval '1 millisecond'"
)
_ROWS = text(
    "SELECT * FROM unnest(CAST(:namespaces AS bytea[]), CAST(:keys AS bytea[]), CAST(:numbers AS bigint[]),"
    " CAST(:contents AS bytea[])) AS given(namespace, key, number, value)"
)


def _isHomeClosed() -> bool:
    """As under systemd's ProtectHome."""
    try:
        os.stat(os.path.expanduser("~/.postgresql/postgresql.crt"))
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


class PostgresqlStore(SqlStore):
    @staticmethod
    def makeBackend(location: str, patience: float, node: str | None = None) -> Backend:
        try:
            return PostgresqlBackend(postgresqlUrl(location), patience, node)
        except (ArgumentError, ValueError):
            raise StoreError(BAD_URL) from None


class PostgresqlBackend(Backend):
    def __init__(self, url: URL, patience: float, node: str | None = None) -> None:
        self.node = node
        self.name = _nameOf(url)
        self.begin = "BEGIN"
        self.insert = postgresql.insert
        self.rows = _ROWS.columns(
            namespace=LargeBinary, key=LargeBinary, number=BigInteger, value=LargeBinary
        ).subquery()
        self._patience = patience
        self._passwords = [url.password, *url.normalized_query.get("password", ())]
        self._application = f"reynard-{secrets.token_hex(8)}{_tagOf(node)}"
        # Less than the others wait for a lock.
        self._stuckMilliseconds = math.ceil(patience * 400)
        self._socket: socket.socket | None = None
        defaults: dict[str, int | str] = {
            # A standby takes connections too, and even grants the claim.
            "target_session_attrs": "read-write",
            "connect_timeout": math.ceil(patience),
            "keepalives_idle": 10,
            "keepalives_interval": 5,
            "keepalives_count": 3,
            "tcp_user_timeout": math.ceil(patience * 2000),
        }
        if _isHomeClosed() and "PGSSLCERT" not in os.environ:
            # libpq takes a client certificate that it may not look for as a failure of TLS, and goes on in the clear.
            defaults["sslcert"] = os.path.join(os.devnull, "none")
        options = {name: value for name, value in defaults.items() if name not in url.query}
        # From an SQL_ASCII database, psycopg would give bytes for text. What games store is bytes in any case.
        options["client_encoding"] = "utf8"
        try:
            self._engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                poolclass=NullPool,
                isolation_level="AUTOCOMMIT",
                hide_parameters=True,
                use_native_hstore=False,
                # A prepared plan made while the table was small would go on scanning all of it.
                connect_args={**options, "application_name": self._application, "prepare_threshold": None},
            )
        except ImportError:
            raise StoreError(
                "A PostgreSQL store needs psycopg. Install it: pip install 'reynard[postgresql]'"
            ) from None
        event.listen(self._engine, "connect", self._connected, insert=True)
        event.listen(self._engine, "handle_error", _dropIfReadOnly)

    def pack(self, rows: Sequence[Row]) -> dict[str, Any]:
        columns = map(list, zip(*rows, strict=True))
        return dict(zip(("namespaces", "keys", "numbers", "contents"), columns, strict=True))

    def connect(self, claim: bool) -> Connection:
        settings: dict[str, int | str] = {
            "lock_timeout": math.ceil(self._patience * 500),
            "statement_timeout": math.ceil(self._patience * 2000),
            # The claim lasts as long as the connection: through idle times, but not long past the loss of our machine.
            "idle_session_timeout": 0,
            "tcp_keepalives_idle": 10,
            "tcp_keepalives_interval": 5,
            "tcp_keepalives_count": 3,
            "tcp_user_timeout": 25_000,
        }
        if self.node is not None:
            settings["idle_in_transaction_session_timeout"] = self._stuckMilliseconds
            # After a wait for a lock, a node must see what its holder wrote.
            settings["default_transaction_isolation"] = "read committed"
        connection = self._engine.connect()
        try:
            connection.execute(_CONFIGURE, {"names": list(settings), "values": list(map(str, settings.values()))})
            connection.execute(_BE_DURABLE)
            # The database may not have noticed that our last connection broke. It frees the claim only after that
            # connection's transaction has committed or rolled back.
            connection.execute(_END_EARLIER_CONNECTIONS, {"name": self._application})
            if claim:
                lock = "pg_advisory_lock" if self.node is None else "pg_advisory_lock_shared"
                connection.exec_driver_sql(f"SELECT {lock}({_CLAIM})")
        except BaseException as error:
            connection.close()
            if isinstance(error, OperationalError) and getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
                raise self.inUse() from None
            raise
        return connection

    def release(self) -> None:
        if self._socket is not None:
            self._socket.close()
        self._socket = None

    def interrupt(self) -> None:
        # A frozen database enforces no timeout, and its kernel goes on answering keepalives.
        if duplicate := self._socket:
            with contextlib.suppress(OSError):
                duplicate.shutdown(socket.SHUT_RDWR)

    def beginOpening(self, connection: Connection) -> None:
        super().beginOpening(connection)
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_OPENING})")

    def endStuckTransaction(self, connection: Connection, node: str) -> None:
        # A session does not count as idle while its client has sent only a part of a statement.
        stuck = {"name": f"reynard-%{_tagOf(node)}", "milliseconds": self._stuckMilliseconds}
        connection.execute(_END_STUCK_TRANSACTION, stuck)

    def explain(self, error: BaseException) -> str:
        words = super().explain(error)
        for password in filter(None, self._passwords):
            words = words.replace(password, "***")
        return words

    def _connected(self, driver: Any, record: object) -> None:
        self._socket = socket.socket(fileno=socket.dup(driver.fileno()))


def _dropIfReadOnly(context: ExceptionContext) -> None:
    """A primary that is demoted may keep its connections. A new one finds its successor."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _nameOf(url: URL) -> str:
    if "," in (hosts := ",".join(url.normalized_query.get("host", ()))):
        return f"postgresql://{hosts}/{url.database or ''}"
    return URL.create("postgresql", host=url.host, port=url.port, database=url.database).render_as_string()


def _tagOf(node: str | None) -> str:
    """PostgreSQL keeps only 63 ASCII characters of an application's name."""
    return "" if node is None else f"-{hashlib.sha256(encodeKey(node)).hexdigest()[:16]}"
