"""Reads the URLs of the SQL stores."""

import re
from pathlib import Path
from urllib.parse import unquote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from .errors import StoreError
from .location import EMBEDDED, schemeOf

FILE_NAME = "store.sqlite"

_SEVERAL_HOSTS = re.compile(r"(postgres[\w+]*://(?:[^@]*@)?+)([^/?]*,[^/?]*)(.*)", re.DOTALL)
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]+))(?::([0-9]+))?")

# It quotes nothing, since there is no telling where the password is in a malformed URL.
BAD_URL = (
    "The store's URL must look like postgresql://user:password@host:5432/database or sqlite:///path/to/file. "
    "In a user name or password, write @ as %40, ? as %3F and % as %25."
)


def embeddedFile(location: Path | str) -> Path | None:
    """The SQLite file of a data folder or a URL. None for another kind of store."""
    if isinstance(location, Path):
        return location / FILE_NAME
    if schemeOf(location) != EMBEDDED:
        return None
    url = _parse(location)
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:") or url.host or url.query:
        raise StoreError(BAD_URL)
    return Path(str(url.database))


def postgresqlUrl(location: str) -> URL:
    url = _parse(location)
    # A stray @ would turn a part of the password into the host, which error messages show.
    isAmbiguous = location.count("@") > 1 or "?" in location.rpartition("@")[0]
    if url.drivername not in ("postgresql", "postgres", "postgresql+psycopg") or isAmbiguous:
        raise StoreError(BAD_URL)
    return url


def _parse(location: str) -> URL:
    try:
        return _withHostList(location)
    except (ArgumentError, ValueError):
        raise StoreError(BAD_URL) from None


def _withHostList(location: str) -> URL:
    """libpq takes `one:5432,two:5433` for the host. SQLAlchemy wants them in the query, with a port for each."""
    if several := _SEVERAL_HOSTS.fullmatch(location):
        hosts, ports = [], []
        for each in several[2].split(","):
            if not (match := _HOST.fullmatch(each)):
                raise ValueError("not a host")
            hosts.append(unquote(match[1] or match[2]))
            ports.append(match[3] or "")
        url = make_url(several[1] + several[3])
        url = url.set(query={"host": ",".join(hosts), **({"port": ",".join(ports)} if any(ports) else {}), **url.query})
    else:
        url = make_url(location)
    host, port = url.query.get("host"), url.query.get("port")
    if isinstance(host, str) and isinstance(port, str) and "," not in port:
        return url.update_query_dict({"port": ",".join([port] * (host.count(",") + 1))})
    return url
