"""`self.api.friends`."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ...core.model import User
from ...core.refusal import Refusal
from ..accounts.feature import Accounts
from ..api import FeatureApi
from .feature import Friends, Person


class FriendsApi(FeatureApi[Friends]):
    """Friend lists and blocks. A `key` is an account's `user.key`."""

    _part = Friends

    def list(self, key: str) -> Awaitable[dict[str, Any]]:
        """Gives what the request `getFriends` gives that user."""
        return self._calls.read("friends.list", self._feature.describe, key)

    def add(self, key: str, otherKey: str) -> Awaitable[None]:
        """Makes two accounts friends both ways, without asking them."""
        return self._calls.start("friends.add", partial(self._both, self._feature.befriend), key, otherKey)

    def remove(self, key: str, otherKey: str) -> Awaitable[None]:
        """Ends a friendship, both ways."""
        unfriend = partial(self._feature.unfriend, bothWays=True)
        return self._calls.start("friends.remove", partial(self._both, unfriend), key, otherKey)

    async def _both(self, action: Callable[..., Awaitable[None]], *keys: str) -> None:
        await action(*[await self._person(key) for key in keys])

    async def _person(self, key: str) -> Person:
        if (account := await self._features.need(Accounts).repository.byKey(key)) is None:
            raise Refusal("noSuchUser", "There is no such account.")
        return Person(key, account.name)

    def hasBlocked(self, user: User, other: User) -> bool:
        """Whether `user` has blocked `other`."""
        return self._feature.hasBlocked(user.key, other.key)
