"""What a zone keeps about an account, and which of it other players may see."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from ...core.data.values import merged
from ...core.model import User
from ...core.refusal import Refusal
from ...core.roles import ACCOUNT_PREFIX
from ...store.keyvalue import Entries, Transaction
from ..feature import Feature, answers, keyPart, requireRole
from . import requests
from .feature import AccountOptions, Accounts, locateUnlessAccount

Fields = dict[str, Any]


class Profiles(Feature[AccountOptions]):
    name = "profiles"

    async def read(self, key: str, store: Entries | None = None) -> Fields:
        fields: Fields = await self.records("profiles", store).get(keyPart(key), {})
        return fields

    async def update(
        self, key: str, changes: Mapping[str, Any], byServer: bool = True, store: Entries | None = None
    ) -> Fields:
        async def rewrite(transaction: Transaction) -> Fields:
            fields = merged(await transaction.get(keyPart(key), {}), changes, self.world.limits, byServer)
            transaction.put(keyPart(key), fields)
            return fields

        return await self._change(key, rewrite, store)

    async def add(self, key: str, amounts: Mapping[str, float], once: str, store: Entries | None = None) -> Fields:
        async def rewrite(transaction: Transaction) -> Fields:
            fields: Fields = await transaction.get(keyPart(key), {})
            if await transaction.get(marker := f"added/{keyPart(key)}/{keyPart(once)}") is not None:
                return fields
            for name in amounts:
                if type(fields.get(name, 0)) not in (int, float):
                    raise Refusal("badRequest", f"The profile's field {name!r} does not hold a number.")
            sums = {name: fields.get(name, 0) + amount for name, amount in amounts.items()}
            fields = merged(fields, sums, self.world.limits, byServer=True)
            transaction.put(keyPart(key), fields)
            transaction.put(marker, self.world.clock.now())
            return fields

        return await self._change(key, rewrite, store)

    async def _change(
        self, key: str, rewrite: Callable[[Transaction], Awaitable[Fields]], store: Entries | None
    ) -> Fields:
        if not (key.startswith(ACCOUNT_PREFIX) or await self.zone.features.need(Accounts).repository.byKey(key)):
            raise Refusal("notRegistered", "Only an account has a profile.")
        return await self.records("profiles", store).transaction(rewrite)

    def _shown(self, fields: Fields, isOwn: bool) -> Fields:
        visible = [name for name, visibility in self.options.profile.items() if isOwn or visibility != "private"]
        return {name: fields[name] for name in visible if name in fields}

    @answers(requests.Finger)
    async def _finger(self, user: User, request: requests.Finger) -> Fields:
        present = user if request.name is None else await locateUnlessAccount(self.zone, request.name)
        if present is not None and present.role == "guest":
            return {"name": present.name, "key": present.key, "role": "guest", "createdAt": None, "profile": {}}
        account = await self.zone.features.need(Accounts).require(request.name or (present.name if present else ""))
        profile = self._shown(await self.read(account.key), isOwn=account.key == user.key)
        return {
            "name": account.name,
            "key": account.key,
            "role": account.role,
            "createdAt": account.createdAt,
            "profile": profile,
        }

    @answers(requests.SetProfile)
    async def _setProfile(self, user: User, request: requests.SetProfile) -> Fields:
        requireRole(user, "user")
        for name in request.profile:
            if self.options.profile.get(name, "readOnly") == "readOnly":
                raise Refusal("notAllowed", f"Your profile has no field {name[:50]!r} that you may set.")
        public = {name: value for name, value in request.profile.items() if self.options.profile[name] == "public"}
        changes = request.profile | self.zone.features.screenedChanges(user, public, await self.read(user.key))
        return self._shown(await self.update(user.key, changes, byServer=False), isOwn=True)
