"""Serves static files."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from twisted.web import pages, static, util

_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".ts": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}
_RANGE = re.compile(rb"bytes=(?:(\d{1,18})-(\d{0,18})|-[1-9]\d{0,17})")


def _isPlainRange(header: bytes) -> bool:
    match = _RANGE.fullmatch(header)
    return match is not None and not (match[2] and int(match[1]) > int(match[2]))


def _etagOf(path: str) -> bytes:
    """A copy can keep a file's size and its time of modification, but not its time of change."""
    found = os.stat(path)
    identity = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return b'"%s"' % hashlib.sha256(repr(identity).encode()).hexdigest()[:24].encode()


class _File(static.File):
    contentTypes = static.File.contentTypes | _CONTENT_TYPES

    def render_GET(self, request: Any) -> Any:
        try:
            tag = _etagOf(self.path)
        except OSError:
            return pages.notFound().render(request)
        # Browsers ask again each time, so that an edited page shows at once.
        request.setHeader("cache-control", "no-cache")
        request.setHeader("etag", tag)
        # By its date, a file that was rolled back would pass for unchanged.
        request.requestHeaders.removeHeader("if-modified-since")
        # A proxy that compresses puts `W/` before the tag.
        if tag in (request.getHeader(b"if-none-match") or b""):
            request.setResponseCode(304)
            request.defaultContentType = None
            return b""
        # Twisted logs a traceback for a malformed range, and would send the rest of a file that has changed.
        if not _isPlainRange(request.getHeader(b"range") or b"") or request.getHeader(b"if-range") not in (None, tag):
            request.requestHeaders.removeHeader("range")
        return super().render_GET(request)  # type: ignore[no-untyped-call]

    render_HEAD = render_GET


def fileAt(request: Any, folders: Iterable[Path], path: list[str], folderName: str = "") -> Any:
    """The file at `path` in the first folder that has it. Hidden files are not served, and folders are not listed."""
    if path[-1:] == [""]:
        path = [*path[:-1], "index.html"]
    if any(not name or name.startswith(".") or not set(name).isdisjoint("/\\:\0") for name in path):
        return pages.notFound()
    for folder in folders:
        target = folder.joinpath(*path)
        if os.path.isfile(target):
            return _File(str(target), defaultType="application/octet-stream")
        if folderName and os.path.isdir(target):
            query = request.uri.partition(b"?")
            return util.Redirect(f"./{quote(folderName)}/".encode() + query[1] + query[2])
    return pages.notFound()
