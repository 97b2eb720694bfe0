"""The routes that begin and end an admin's session."""

from typing import Any

import attrs

from .access import Access
from .calls import Caller, endpoint


@attrs.frozen
class SessionRoutes:
    _access: Access

    @endpoint("POST", "setup", isPublic=True)
    async def setup(self, caller: Caller, code: str, name: str, password: str) -> dict[str, Any]:
        account, token = await self._access.setUp(code, name, password)
        caller.name, caller.details = account.name, {}
        return {"name": account.name, "token": token}

    @endpoint("POST", "login", isPublic=True)
    async def login(self, caller: Caller, name: str, password: str) -> dict[str, Any]:
        account, token = await self._access.logIn(name, password, caller.address)
        caller.name, caller.details = account.name, {}
        return {"name": account.name, "token": token}

    @endpoint("POST", "logout")
    async def logout(self, caller: Caller) -> None:
        await self._access.logOut(caller.token)
