"""Connects a zone's features to those on the other nodes."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from ..core.model import User
from ..features.nodes import OtherNodes
from .membership.messenger import EVERYBODY, Messenger


@attrs.frozen
class ClusterNodes(OtherNodes):
    isCluster = True

    _messenger: Messenger
    _zoneName: str
    usersInTransit: Callable[[], Mapping[str, User]]
    isMovingAway: Callable[[User], bool]  # type: ignore[assignment]
    userChanged: Callable[[User], None]  # type: ignore[assignment]

    def serve(self, part: object) -> None:
        self._messenger.serve(part, self._zoneName)

    def broadcast(self, method: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        self._messenger.tell(EVERYBODY, method, *args)
