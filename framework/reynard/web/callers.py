"""Finds out who has called a route that needs a login."""

from ..core.events import LoginRequest
from ..core.refusal import Refusal
from ..features.accounts.callers import PREFIX, Caller, RouteTokens
from ..features.accounts.feature import Accounts
from ..features.accounts.repository import badToken
from ..runtime.zone import RunningZone

_MAX_TOKEN_LENGTH = 8192


async def identifyCaller(zone: RunningZone, authorization: str, address: str) -> Caller:
    scheme, _, token = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not (token := token.strip()):
        raise Refusal("notLoggedIn", "This needs a login. Send the header Authorization: Bearer TOKEN.")
    if len(token) > _MAX_TOKEN_LENGTH:
        raise badToken()
    caller = await _byToken(zone, token)
    zone.features.checkEntry(caller.key, caller.role, address)
    return caller


async def _byToken(zone: RunningZone, token: str) -> Caller:
    if token.startswith(PREFIX):
        return await zone.features.need(RouteTokens).callerOf(token)
    # Any other token would get past the handler that decides who may enter.
    if zone.listeners(LoginRequest):
        raise Refusal("badToken", "This zone checks its own logins. Log in, and send a token from getRouteToken.")
    accounts = zone.features.get(Accounts)
    if (guest := await zone.loginService.guestOf(token)) is not None:
        if accounts is not None and not accounts.options.allowGuests:
            raise Refusal("notAllowed", "This zone is for registered users.")
        return Caller(guest.key, guest.name, "guest")
    if accounts is not None and (account := await accounts.byToken(token)) is not None:
        return Caller(account.key, account.name, account.role)
    raise badToken()
