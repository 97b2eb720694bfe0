"""`reynard serve --reload`: shows errors on the author's page, and lets them start a room afresh from there.

A client's address cannot tell the author from a player, since behind a proxy everybody comes from loopback. So this
has a listener of its own, on a loopback port that no proxy knows. Any page in the author's browser could reach that
too, so it takes only pages from this machine, and only with a secret that no page of another origin can read.
"""

import asyncio
import json
import logging
import re
import secrets
import traceback
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from twisted.web import pages, static
from twisted.web.resource import Resource
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from ..config.address import LOOPBACK
from ..core.limits.addresses import LOCAL
from ..extension.errors import ExtensionError, isCallers
from ..gametypes.output import writeTypes
from ..web.files import fileAt
from .reloader import Reloader
from .server import Server

log = logging.getLogger("reynard.server")

_FILES = Path(__file__).parents[1] / "web/development"
_LOCAL_ORIGIN = re.compile(r"https?://(127\.0\.0\.1|\[::1\]|([\w-]+\.)*localhost)(:\d+)?")
_MAX_ERRORS, _MAX_NAMED, _MAX_LENGTH = 5, 10, 8000
# A handler that fails for every message must not flood the page.
_GATHER_SECONDS = 0.1


class Development(logging.Handler):
    """As a handler, it collects the errors that Reynard and the games log."""

    def __init__(self, server: Server, reloader: Reloader, typesFile: Path | None) -> None:
        super().__init__(logging.ERROR)
        self._server, self._reloader, self._typesFile = server, reloader, typesFile
        self._loop = server.runtime.loop
        server.isDeveloping = True
        self._secret = secrets.token_urlsafe()
        self.socketUrl = self._pageUrl = ""
        self._pages: set[ServerConnection] = set()
        self._errors: dict[tuple[str, str], int] = {}
        self._failure: dict[str, Any] | None = None
        self._update: asyncio.TimerHandle | None = None
        reloader.beginning.append(self._errors.clear)
        reloader.ended.append(self._reloadEnded)
        self.addFilter(lambda record: record.module != "reloader")

    @property
    def paths(self) -> Mapping[str, Resource]:
        return dict.fromkeys(("development.html", "development.js", "development.json"), _Files(self))

    @asynccontextmanager
    async def listening(self, siteUrl: str) -> AsyncIterator[None]:
        self._pageUrl = f"{siteUrl if siteUrl.endswith('/') else '/'}development.html"
        options: dict[str, Any] = {
            "origins": [_LOCAL_ORIGIN],
            "max_size": 1024,
            "close_timeout": 0.1,
            "open_timeout": 2,
        }
        async with serve(self._talk, LOOPBACK, 0, process_request=self._checkSecret, **options) as server:
            self.socketUrl = f"ws://{LOOPBACK}:{next(iter(server.sockets)).getsockname()[1]}/{self._secret}"
            logging.getLogger("reynard").addHandler(self)
            try:
                self._writeTypes()
                yield
            finally:
                logging.getLogger("reynard").removeHandler(self)

    def _writeTypes(self) -> None:
        try:
            if self._typesFile is not None:
                writeTypes(self._typesFile, self._server.config.zones.values())
        except (ExtensionError, SyntaxError, OSError) as error:
            log.error("The types are not up to date: %s", error)

    def _checkSecret(self, connection: ServerConnection, request: Request) -> Response | None:
        isKnown = secrets.compare_digest(request.path.encode(errors="replace"), f"/{self._secret}".encode())
        return None if isKnown else connection.respond(HTTPStatus.FORBIDDEN, "")

    async def _talk(self, page: ServerConnection) -> None:
        self._pages.add(page)
        try:
            with suppress(ConnectionClosed):
                await page.send(self._report())
                async for message in page:
                    await self._obey(message)
        finally:
            self._pages.remove(page)

    async def _obey(self, message: str | bytes) -> None:
        if message == "dismiss":
            self._errors.clear()
            self._changed()
        elif self._failure is not None and message == self._failure["offer"]:
            # An offer names what it would lose, and holds once.
            self._failure["offer"] = None
            await self._reloader.reload(afresh=self._reloader.misfits)

    def _reloadEnded(self) -> None:
        last, names = self._reloader.last, list(self._reloader.misfits.values())
        assert last is not None
        self._failure = None
        if last["outcome"] != "ok":
            self._failure = {
                "message": last["message"][:_MAX_LENGTH],
                "offer": secrets.token_hex(8) if names else None,
                "names": names[:_MAX_NAMED],
                "count": len(names),
            }
        if last["isReloaded"]:
            self._writeTypes()
        if names:
            log.warning(
                "To drop that state and start afresh, press the button on the game's page or at %s", self._pageUrl
            )
        self._changed()

    def emit(self, record: logging.LogRecord) -> None:
        try:
            error = record.exc_info[1] if record.exc_info else None
            entry = record.getMessage()[:_MAX_LENGTH], _tracebackOf(error)[-_MAX_LENGTH:] if error else ""
        except Exception:
            self.handleError(record)
        else:
            # A game may log from a thread.
            self._loop.call_soon_threadsafe(self._add, entry)

    def _add(self, entry: tuple[str, str]) -> None:
        self._errors[entry] = self._errors.pop(entry, 0) + 1
        if len(self._errors) > _MAX_ERRORS:
            del self._errors[next(iter(self._errors))]
        self._changed()

    def _changed(self) -> None:
        self._update = self._update or self._loop.call_later(_GATHER_SECONDS, self._tellPages)

    def _tellPages(self) -> None:
        self._update = None
        broadcast(self._pages, self._report())

    def _report(self) -> str:
        errors = [{"message": text, "traceback": lines, "count": n} for (text, lines), n in self._errors.items()]
        return json.dumps({"reload": self._failure, "errors": errors[::-1]})


def _tracebackOf(error: BaseException) -> str:
    """Without the frames that lead to the game's code."""
    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [frame for frame in described.stack if not isCallers(frame.filename)]
    return "".join(described.format())


def _isLocal(request: Any) -> bool:
    """Any proxy is believed here, since its word can only keep somebody out."""
    headers = (request.requestHeaders.getRawHeaders(name, []) for name in (b"x-forwarded-for", b"x-real-ip"))
    named = [each.strip() for values in headers for value in values for each in value.decode("latin-1").split(",")]
    return all(address in LOCAL for address in (request.address, *named))


class _Files(Resource):
    isLeaf = True

    def __init__(self, development: Development) -> None:
        self._development = development

    def render(self, request: Any) -> Any:
        name = request.postpath[0].decode()
        if name != "development.json":
            return fileAt(request, [_FILES], [name]).render(request)
        request.setHeader("cache-control", "no-store")
        # A proxy in between, such as Vite's, may add headers that share its responses with other origins.
        if request.getHeader("sec-fetch-site") not in (None, "same-origin") or not _isLocal(request):
            return pages.forbidden().render(request)
        answer = json.dumps({"url": self._development.socketUrl}).encode()
        return static.Data(answer, "application/json").render(request)
