"""The server's log: standard `logging`, with Twisted's errors included."""

import json
import logging
import re
import textwrap
import time
from datetime import UTC, datetime
from typing import Any

from twisted.logger import STDLibLogObserver, globalLogBeginner

from ..config.operations import LogOptions
from ..core.limits.logthrottle import LogThrottle

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class SafeFormatter(logging.Formatter):
    """Indents continuation lines and escapes controls, so that a user's text cannot forge an entry."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s%(place)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        room = getattr(record, "room", None)
        record.place = f" [{room}]" if room else ""
        text = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], super().format(record))
        return textwrap.indent(text, "    ").lstrip()


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "zone": getattr(record, "zone", None),
            "room": getattr(record, "room", None),
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({key: value for key, value in entry.items() if value is not None}, default=str)


class Logs:
    def __init__(self) -> None:
        self._handler = logging.StreamHandler()
        self._logThrottle = LogThrottle(time.monotonic)
        logging.basicConfig(handlers=[self._handler])
        logging.captureWarnings(True)
        self.adjust(LogOptions())
        for library in ("asyncio", "twisted", "watchfiles", "websockets"):
            logging.getLogger(library).setLevel(logging.WARNING)
        observers: list[Any] = [STDLibLogObserver(), self._explainLackOfFiles]
        globalLogBeginner.beginLoggingTo(observers, redirectStandardIO=False)

    def adjust(self, options: LogOptions) -> None:
        self._handler.setFormatter(JsonFormatter() if options.format == "json" else SafeFormatter())
        logging.getLogger().setLevel(options.level.upper())

    def _explainLackOfFiles(self, event: dict[str, Any]) -> None:
        """Twisted survives this by closing new connections, and says so only in passing."""
        isLack = str(event.get("log_format")).startswith("EMFILE") or event.get("acceptError") in ("EMFILE", "ENFILE")
        if isLack and self._logThrottle.isDue():
            logging.getLogger("reynard.network").error(
                "New connections are being closed, since the process can open no more files. Raise its limit with "
                "`ulimit -n` or LimitNOFILE, or look for an extension that leaves files open"
            )
