"""The page of the events that extensions handle."""

from reynard.core.events import ROOM_EVENTS, ZONE_EVENTS
from reynard.matches.events import MATCH_EVENTS

from .classes import Entry, linksTo, writeClass
from .markdown import Page, anchorOf
from .python import extensionEntries


def eventsPage() -> Page:
    page = Page(
        "List of events",
        """A handler is a method with `@event` that is named after its event. It takes one argument, whose class you
        import from `reynard`. [Events](../events.md) has an example, and the order in which they come.""",
    )
    events, links = ZONE_EVENTS | MATCH_EVENTS, linksTo(extensionEntries(), "python-api.md")
    page.prose(", ".join(f"[{name}](#{anchorOf(name)})" for name in events))
    for name, kind in events.items():
        page.heading(2, name)
        page.prose(f"Takes `{kind.__name__}`. Goes to {_audienceOf(name)}.")
        writeClass(page, Entry(kind), links)
    return page


def _audienceOf(name: str) -> str:
    if name in MATCH_EVENTS:
        return "the extension of a room that declares a [match](../matches.md)"
    if name not in ROOM_EVENTS:
        return "zone extensions"
    rooms = "each of `rooms`" if hasattr(ROOM_EVENTS[name], "rooms") else "`room`"
    return f"zone extensions, and to the extension of {rooms}"
