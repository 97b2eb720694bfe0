"""The one way into a zone, whether or not an extension handles the login."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext

import attrs

from ..core.logins import REPLACED
from ..core.model import Session, User
from ..core.names import cleanName, nameTaken
from ..core.refusal import Refusal
from .accounts.feature import Accounts, Attempt
from .accounts.repository import Account, badToken
from .feature import FeatureZone
from .guesttokens import Guest, GuestTokens


def alreadyConnected() -> Refusal:
    return Refusal("alreadyConnected", "That account is logged in on another connection.")


class NameClaims:
    """Who holds a name beyond this server: here, nobody. `Logins` refuses one that is taken on this server."""

    isImmediate = True
    """Whether `claiming` has nothing to wait for, and so may be skipped."""

    def claiming(
        self, session: Session, name: str, account: Account | None, mayTakeOver: bool = True
    ) -> AbstractAsyncContextManager[str]:
        """Makes sure that no other node has the name, and keeps it so. For a blank one, it may give another."""
        return nullcontext(name)

    def claimingGuest(self, session: Session, key: str, name: str) -> AbstractAsyncContextManager[None]:
        """Makes sure that the returning guest, who asks for that name, is on no other node, and keeps it so."""
        return nullcontext()

    async def followGuest(self, session: Session, key: str) -> None:
        """If the guest has seats on another node, refuses so that the client's request begins again there."""


@attrs.define
class LoginService:
    _zone: FeatureZone
    _names: NameClaims
    guestTokens: GuestTokens

    @property
    def isImmediate(self) -> bool:
        """Whether `admitGuest` is all there is to a login."""
        return self._names.isImmediate and self._zone.features.get(Accounts) is None

    def admitGuest(self, session: Session, name: str) -> User:
        self._screen(session, name, None)
        return self._zone.logins.login(session, name)

    async def guestOf(self, guestToken: str) -> Guest | None:
        """None unless the token is valid."""
        guest = self.guestTokens.read(guestToken)
        return None if guest is None or await self._hasRegistered(guest) else guest

    async def _hasRegistered(self, guest: Guest) -> bool:
        accounts = self._zone.features.get(Accounts)
        return accounts is not None and await accounts.repository.byKey(guest.key) is not None

    async def _checkGuestToken(self, attempt: Attempt) -> None:
        if attempt.hasGuestToken and (attempt.guest is None or await self._hasRegistered(attempt.guest)):
            raise badToken()

    async def admit(self, session: Session, name: str, attempt: Attempt) -> User:
        if attempt.isNameRemembered and attempt.guest is not None and name == attempt.guest.name:
            await self._checkGuestToken(attempt)
            try:
                return await self._admit(session, name, attempt)
            except Refusal as refusal:
                if refusal.code not in ("nameTaken", "nameRegistered", "badName"):
                    raise
            name = ""
        return await self._admit(session, name, attempt)

    async def _admit(self, session: Session, name: str, attempt: Attempt) -> User:
        zone, guestKey = self._zone, attempt.guest and attempt.guest.key
        if attempt.isRegistration:
            await self._checkGuestToken(attempt)
            if (holder := await zone.remoteUsers.find(name)) is not None and holder.key != guestKey:
                raise nameTaken(name.strip())
            if guestKey is not None:
                # Now, since a registration cannot begin again once the account has been made.
                await self._names.followGuest(session, guestKey)
        accounts = zone.features.get(Accounts)
        if accounts is None:
            if attempt.externalId is not None:
                zone.features.need(Accounts)
            return await self._admitAsGuest(session, name, attempt)
        zone.logins.checkSession(session)
        if attempt.isRegistration:
            if guestKey is None or zone.public.userByKey(guestKey) is None:
                zone.logins.checkSpace(session.address)
            self._screen(session, name, None, guestKey)
        account = await accounts.identify(session, name, attempt)
        if account is None:
            return await self._admitAsGuest(session, name, attempt)
        self._screen(session, account.name, account)
        self.rivalOf(account, attempt.mayTakeOver)
        await accounts.grantToken(account, attempt)
        async with self._names.claiming(session, account.name, account, attempt.mayTakeOver):
            return await self._admitAccount(session, accounts, account, attempt.mayTakeOver)

    async def _admitAsGuest(self, session: Session, name: str, attempt: Attempt) -> User:
        await self._checkGuestToken(attempt)
        if attempt.guest is None:
            return await self._claimAndAdmitGuest(session, name)
        zone, key = self._zone, attempt.guest.key
        self._screen(session, name, None, key)
        name = cleanName(name, zone.runtime.world.limits.maxNameLength) if name.strip() else ""
        async with self._names.claimingGuest(session, key, name):
            while (earlier := zone.public.userByKey(key)) is not None:
                zone.logins.checkSession(session)
                if earlier.role != "guest":
                    raise badToken()
                if self._isWorthTakingOver(earlier, name):
                    zone.takeOver(earlier, session)
                    return earlier
                if zone.public.findUser(name) not in (None, earlier):
                    raise nameTaken(name)
                zone.logins.disconnect(earlier, "replaced", REPLACED)
                await zone.drained(earlier.session)
            return await self._claimAndAdmitGuest(session, name, key)

    async def _claimAndAdmitGuest(self, session: Session, name: str, key: str | None = None) -> User:
        async with self._names.claiming(session, name, None) as claimed:
            self._screen(session, name, None, key)
            if key is not None and self._zone.public.userByKey(key) is not None:
                raise Refusal("alreadyConnected", "That guest has just logged in on another connection.")
            return self._zone.logins.login(session, claimed, key=key or "")

    def _isWorthTakingOver(self, user: User, name: str) -> bool:
        """A user cannot be renamed, and only a match is worth keeping the old name for."""
        hasPlace = bool(user.rooms) or any(feature.holdsPlace(user) for feature in self._zone.features)
        return (hasPlace and user.name == name) or any(map(self._zone.holdsMatch, user.rooms))

    async def _admitAccount(self, session: Session, accounts: Accounts, account: Account, mayTakeOver: bool) -> User:
        zone = self._zone
        while True:
            # Read last, since a role, a block or the YAML may have changed while the password was being checked.
            parts = list(zone.features)
            latest, onEntry = await asyncio.gather(
                accounts.repository.byKey(account.key),
                asyncio.gather(*[part.prepareLogin(account.key) for part in parts]),
            )
            account = latest or account
            if parts != list(zone.features):
                continue
            zone.logins.checkSession(session)
            self._screen(session, account.name, account)
            if (rival := self.rivalOf(account, mayTakeOver)) is None:
                break
            if rival.key == account.key and self._isWorthTakingOver(rival, account.name):
                wasGuest = rival.role == "guest"
                accounts.applyEverywhere(account.key, account.role)
                for entered in filter(None, onEntry if wasGuest else ()):
                    entered(rival)
                zone.takeOver(rival, session)
                return rival
            await self.replace(rival, account)
        user = zone.logins.login(session, account.name, key=account.key, role=account.role)
        for entered in filter(None, onEntry):
            entered(user)
        return user

    def _screen(self, session: Session, name: str, account: Account | None, guestKey: str | None = None) -> None:
        features = self._zone.features
        if account is None:
            features.checkName(name)
            features.checkEntry(guestKey, "guest", session.address)
        else:
            features.checkEntry(account.key, account.role, session.address)

    def rivalOf(self, account: Account, mayTakeOver: bool = True) -> User | None:
        """Who is in the way: the account itself, or a guest who took its name before it was registered."""
        zone, accounts = self._zone.public, self._zone.features.get(Accounts)
        earlier = zone.userByKey(account.key)
        if earlier is not None and not mayTakeOver:
            raise alreadyConnected()
        isConnected = earlier is not None and not earlier.isAway and earlier.role != "guest"
        if isConnected and accounts and accounts.options.secondLogin == "refuse":
            raise alreadyConnected()
        return earlier or zone.findUser(account.name)

    async def replace(self, rival: User, account: Account) -> None:
        if rival.key == account.key:
            self._zone.logins.disconnect(rival, "replaced", REPLACED)
        else:
            self._zone.logins.disconnect(rival, "nameTaken", "Your name belongs to an account, which has logged in.")
        # So that extensions hear that the rival has left before they hear of the new user, who may have the same key.
        await self._zone.drained(rival.session)
