"""The base class of a request that only one protocol has."""

from typing import Any

from ..core.model import User
from ..core.requests import Request
from ..runtime.zone import RunningZone


class ProtocolRequest(Request):
    """It waits its turn and raises `clientRequest`, as a feature's does. With the class attribute `standsFor`, which
    is another request's class, it is forbidden and shown to extensions under that one's name."""

    def serve(self, zone: RunningZone, user: User) -> Any:
        """Gives the answer, or an awaitable of it."""
        raise NotImplementedError
