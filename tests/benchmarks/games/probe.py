"""Counts what is alive in the server's process."""

import asyncio
import gc

from reynard import HttpRequest, Room, RoomExtension, Session, User, ZoneExtension, route
from reynard.transports.connection import Connection

_KINDS = {
    "User objects": User,
    "Room objects": Room,
    "Session objects": Session,
    "Connection objects": Connection,
    "Extension objects": (RoomExtension, ZoneExtension),
}


class Probe(ZoneExtension):
    @route("census")
    def census(self, request: HttpRequest) -> dict[str, int]:
        # A timer that has fired may still be held by whoever set it. One that is only just due may not have fired.
        lately = asyncio.get_running_loop().time() - 0.05
        # The server freezes what it has made by the end of its start, which hides that from `get_objects`.
        gc.unfreeze()
        gc.collect()
        objects = gc.get_objects()
        gc.freeze()
        types = [type(each) for each in objects]
        counts = dict.fromkeys(_KINDS, 0)
        for kind in set(types):
            for label, base in _KINDS.items():
                if issubclass(kind, base):
                    counts[label] += types.count(kind)
        # uvloop's handles are of a class of its own.
        timers = [each for each in objects if type(each).__name__ == "TimerHandle"]
        return counts | {
            "Tasks": len(asyncio.all_tasks()),
            "Timers": sum(not timer.cancelled() and timer.when() >= lately for timer in timers),
        }
