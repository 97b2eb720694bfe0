"""Serves static files."""

import os.path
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
_HTTP_DATE = re.compile(rb"\w{3}, \d\d \w{3} 2\d{3} \d\d:\d\d:\d\d GMT")


def _isPlainRange(header: bytes) -> bool:
    match = _RANGE.fullmatch(header)
    return match is not None and not (match[2] and int(match[1]) > int(match[2]))


def fileAt(request: Any, folders: Iterable[Path], path: list[str], folderName: str = "") -> Any:
    """The file at `path` in the first folder that has it. Hidden files are not served, and folders are not listed."""
    if path[-1:] == [""]:
        path = [*path[:-1], "index.html"]
    if any(not name or name.startswith(".") or not set(name).isdisjoint("/\\:\0") for name in path):
        return pages.notFound()
    for folder in folders:
        target = folder.joinpath(*path)
        if os.path.isfile(target):
            file = static.File(str(target), defaultType="application/octet-stream")
            file.contentTypes = file.contentTypes | _CONTENT_TYPES
            if not _isPlainRange(request.getHeader(b"range") or b""):
                # Twisted logs a traceback for a malformed one, and a server may ignore this header.
                request.requestHeaders.removeHeader("range")
            if not _HTTP_DATE.fullmatch(request.getHeader(b"if-modified-since") or b""):
                request.requestHeaders.removeHeader("if-modified-since")
            # Browsers ask again each time, so that an edited page shows at once.
            request.setHeader("cache-control", "no-cache")
            return file
        if folderName and os.path.isdir(target):
            query = request.uri.partition(b"?")
            return util.Redirect(f"./{quote(folderName)}/".encode() + query[1] + query[2])
    return pages.notFound()
