"""`self.api.accounts`."""

from collections.abc import Awaitable, Mapping
from functools import partial
from typing import Any

from ...core.data.values import plain
from ...core.roles import Role
from ..api import FeatureApi
from .feature import Accounts
from .profiles import Profiles


class AccountsApi(FeatureApi[Accounts]):
    """Accounts and their profiles. A `key` is an account's `user.key`."""

    _part = Accounts

    def find(self, name: str) -> Awaitable[dict[str, Any] | None]:
        """Gives a dict with the `key`, `name` and `role` of the account of that name, or None."""

        async def find(name: str) -> dict[str, Any] | None:
            account = await self._feature.find(name)
            return {"key": account.key, "name": account.name, "role": account.role} if account else None

        return self._calls.read("accounts.find", find, name)

    def setRole(self, key: str, role: Role) -> Awaitable[None]:
        """Sets an account's role, at once."""
        return self._calls.start("accounts.setRole", self._feature.setRole, key, role)

    def getProfile(self, key: str) -> Awaitable[dict[str, Any]]:
        """Gives all fields of a profile, also those that the YAML does not list, which no client sees."""
        return self._calls.read(
            "accounts.getProfile", partial(self._features.need(Profiles).read, store=self._calls.store), key
        )

    def setProfile(self, key: str, fields: Mapping[str, Any]) -> Awaitable[dict[str, Any]]:
        """Sets these fields, where None deletes, and gives all fields. The limits are those of variables."""
        return self._calls.write("accounts.setProfile", self._features.need(Profiles).update, key, plain(fields))

    def addToProfile(self, key: str, amounts: Mapping[str, float], *, once: str) -> Awaitable[dict[str, Any]]:
        """Adds a number to each of these fields in one step, and gives all fields. A field starts at 0.

        `once` is an id, such as a match's. A second call for the same account with the same id adds nothing.
        """
        if not all(type(amount) in (int, float) for amount in amounts.values()):
            raise TypeError(f"addToProfile adds numbers, not {dict(amounts)!r}")
        return self._calls.write("accounts.addToProfile", self._features.need(Profiles).add, key, plain(amounts), once)
