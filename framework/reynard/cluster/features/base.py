from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...core.user import User
from ...features.feature import Feature

if TYPE_CHECKING:
    from ..zone import SharedZone


class SharedFeature(Feature[Any]):
    """Comes before a feature's own class among the bases."""

    zone: "SharedZone"

    def __init__(self, zone: "SharedZone", options: Any) -> None:
        super().__init__(zone, options)
        self.node, self.messenger = zone.node, zone.node.messenger
        self.messenger.serve(self, zone.name)

    def localUsers(self) -> Iterable[User]:
        return (*super().localUsers(), *self.zone.inTransit.byKey.values())

    def localUser(self, key: str) -> User | None:
        return super().localUser(key) or self.zone.inTransit.byKey.get(key)
