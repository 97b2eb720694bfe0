"""The server's log: standard `logging`, with Twisted's errors included."""

import logging
import re
import textwrap

from twisted.logger import STDLibLogObserver, globalLogBeginner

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


def configureLogging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    for library in ("twisted", "watchfiles", "websockets"):
        logging.getLogger(library).setLevel(logging.WARNING)
    globalLogBeginner.beginLoggingTo([STDLibLogObserver()], redirectStandardIO=False)
