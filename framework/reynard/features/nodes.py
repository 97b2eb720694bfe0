"""The other nodes of a cluster, as a feature sees them."""

from collections.abc import Callable, Mapping
from typing import ParamSpec

from ..core.model import User

Arguments = ParamSpec("Arguments")


class OtherNodes:
    """For a single server, which has none. A cluster supplies a subclass."""

    isCluster = False

    def serve(self, part: object) -> None:
        """Lets other nodes call its `@remote` methods."""

    def broadcast(self, method: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        """Calls a `@remote` method on every other node. The call is lost if Redis is down."""

    def usersInTransit(self) -> Mapping[str, User]:
        """Those who are moving between this node and another, by key."""
        return {}

    def isMovingAway(self, user: User) -> bool:
        """Whether they leave this node only to go on at another."""
        return False

    def userChanged(self, user: User) -> None:
        """Shows other nodes their new role."""
