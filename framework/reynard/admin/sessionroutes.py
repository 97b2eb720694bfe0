"""The routes that begin and end an admin's session."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from .access import SESSION_ID, Access, sessionIdOf
from .endpoints import Caller, endpoint


@attrs.frozen
class SessionRoutes:
    _access: Access

    @endpoint("POST", "setup/check", isPublic=True)
    async def checkSetup(self, caller: Caller, code: str = "") -> dict[str, bool]:
        hasAdmin = await self._access.hasAdmin()
        return {"hasAdmin": hasAdmin, "isValid": not hasAdmin and self._access.isSetupCode(code)}

    @endpoint("POST", "setup", isPublic=True)
    async def setup(self, caller: Caller, code: str, name: str, password: str) -> dict[str, Any]:
        account, token = await self._access.setUp(code, name, password, caller.address)
        caller.name, caller.details = account.name, {}
        return {"name": account.name, "token": token, "sessionId": sessionIdOf(token)}

    @endpoint("POST", "login", isPublic=True)
    async def login(self, caller: Caller, name: str, password: str) -> dict[str, Any]:
        account, token = await self._access.logIn(name, password, caller.address)
        caller.name, caller.details = account.name, {}
        return {"name": account.name, "token": token, "sessionId": sessionIdOf(token)}

    @endpoint("POST", "logout")
    async def logout(self, caller: Caller) -> None:
        await self._access.logOut(caller.token)

    @endpoint("POST", "sessions/end", isPublic=True)
    async def endSession(self, caller: Caller, sessionId: Annotated[str, Meta(pattern=SESSION_ID)]) -> None:
        """Takes no token, so that a page can drop that at once and still finish a logout later."""
        if (session := await self._access.findSession(sessionId)) is not None:
            caller.name, caller.details = session.name, {}
            await self._access.endSession(sessionId)
