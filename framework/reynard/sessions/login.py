"""One request to log in or to register, from its checks to its answer."""

from collections.abc import Callable
from typing import Any

from ..core import events, requests
from ..core.messages.descriptions import describeUser
from ..core.messages.stream import InterpretedLink
from ..core.model import Session, User
from ..core.refusal import Refusal
from ..core.tickets import Ticket
from ..features.accounts.feature import Accounts, Attempt
from ..runtime.vetoes import runVetoes
from ..runtime.zone import RunningZone


class PendingLogin:
    def __init__(
        self,
        zone: RunningZone,
        session: Session,
        request: requests.Login | requests.Register,
        key: str | None,
        digest: str | None,
    ) -> None:
        """Refuses a request that the zone does not take. `key` and `digest` are those of a `KeyedLogin`."""
        zone.checkAllowed(request)
        isRegistration = isinstance(request, requests.Register)
        if isRegistration and zone.features.get(Accounts) is None:
            raise Refusal("notAllowed", "This zone has no accounts.")
        self._zone, self._session, self._runners = zone, session, zone.listeners(events.LoginRequest)
        password, token, nick = request.password, getattr(request, "token", None), request.nick or ""
        attempt = self._attempt = Attempt(password, token, isRegistration, isCustom=bool(self._runners))
        attempt.isHashed = bool(digest and not password)
        attempt.mayTakeOver = getattr(request, "takeOver", True)
        if request.guestToken is not None:
            attempt.hasGuestToken, attempt.guest = True, zone.loginService.guestTokens.read(request.guestToken)
            if attempt.guest is not None and not (nick.strip() or password or token):
                nick, attempt.isNameRemembered = attempt.guest.name, True
        params = getattr(request, "params", None) or {}
        self._event = events.LoginRequest(session, nick, password, token, isRegistration, params, key, digest)

    def run(self, conclude: Callable[[dict[str, Any], Refusal | None], None]) -> None:
        zone, session = self._zone, self._session
        # Issued before the handlers run, since one may seat the user in a durable room, which saves the ticket.
        ticket, resumeToken = Ticket.issue(zone.runtime.world.entropy)
        # What an interpreter knows ends with the process, so a session saved for it would only block its name.
        session.ticket = None if isinstance(session.link, InterpretedLink) else ticket

        def ended(user: Any, refusal: Refusal | None) -> None:
            del zone.loggingIn[session]
            conclude(self._answer(user, resumeToken) if refusal is None else {}, refusal)

        zone.loggingIn[session] = self._attempt
        runVetoes(zone.runtime, self._runners, self._event, self._admit, ended, lambda: session.user is not None)

    def _admit(self) -> object:
        service, session = self._zone.loginService, self._session
        if self._runners:
            if session.user is None:
                raise Refusal("loginRefused", "You were not let in.")
            return session.user
        if service.isImmediate and not self._attempt.hasGuestToken:
            return service.admitGuest(session, self._event.nick)
        return service.admit(session, self._event.nick, self._attempt)

    def _answer(self, user: User, resumeToken: str) -> dict[str, Any]:
        answer = {"user": describeUser(user), "resumeToken": resumeToken}
        if self._attempt.grantedToken is not None:
            answer["token"] = self._attempt.grantedToken
        if user.role == "guest":
            answer["guestToken"] = self._zone.loginService.guestTokens.issue(user)
        return answer
