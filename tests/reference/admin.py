"""The page of the admin console's routes."""

from reynard.admin.access import Access
from reynard.admin.recordings import RecordingRoutes
from reynard.admin.rooms import RoomRoutes
from reynard.admin.server import ServerRoutes
from reynard.admin.users import UserRoutes

from .handlers import writeHandler
from .markdown import Page

_SECTIONS = {
    "Logging in": Access,
    "The server": ServerRoutes,
    "Zones and rooms": RoomRoutes,
    "Users": UserRoutes,
    "Recordings": RecordingRoutes,
}


def adminPage() -> Page:
    page = Page(
        "Admin API",
        """The routes under `/admin/api/`. [The admin console](../../operations/admin.md#the-api) says how to call them.

        `user` and `room` are ids, and times are seconds since 1970. Where an answer has `next`, pass it as `after` or
        `before` for the following page.""",
    )
    for title, cls in _SECTIONS.items():
        page.heading(2, title)
        for endpoint in (each.endpoint for each in vars(cls).values() if hasattr(each, "endpoint")):
            name = f"{endpoint.methods[0]} {'/'.join(endpoint.steps)}"
            page.heading(3, f"`{name}`")
            writeHandler(page, name, endpoint.arguments)
    return page
