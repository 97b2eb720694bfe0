"""The other nodes of a cluster, as a feature sees them."""

from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, Self, TypeVar

import msgspec

from ..core.model import User
from ..core.roles import Role

Arguments = ParamSpec("Arguments")
Function = TypeVar("Function", bound=Callable[..., Any])


def remote(name: str) -> Callable[[Function], Function]:
    """Lets other nodes call a method. `name` and the annotations are a wire format between two releases."""

    def mark(method: Function) -> Function:
        vars(method)["remoteName"] = name
        return method

    return mark


class UserSummary(msgspec.Struct):
    node: str
    id: int
    """0 for a name that is being claimed."""
    name: str = ""
    key: str = ""
    role: Role = "guest"
    address: str = ""
    isBot: bool = False

    @classmethod
    def of(cls, user: User, node: str) -> Self:
        return cls(node, user.id, user.name, user.key, user.role, user.session.address, user.isBot)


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
