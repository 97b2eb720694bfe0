"""The one way into a zone, whether or not an extension handles the login."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext

import attrs

from ..core.logins import REPLACED
from ..core.model import Session, User
from ..core.names import nameTaken
from ..core.refusal import Refusal
from .accounts.feature import Accounts, Attempt
from .accounts.repository import Account
from .feature import FeatureZone


class NameClaims:
    """Who holds a name beyond this server: here, nobody. `Logins` refuses one that is taken on this server."""

    isImmediate = True
    """Whether `claiming` has nothing to wait for, and so may be skipped."""

    def claiming(self, session: Session, name: str, account: Account | None) -> AbstractAsyncContextManager[str]:
        """Makes sure that no other node has the name, and keeps it so. For a blank one, it may give another."""
        return nullcontext(name)


@attrs.define
class LoginService:
    _zone: FeatureZone
    _names: NameClaims

    @property
    def isImmediate(self) -> bool:
        """Whether `admitGuest` is all there is to a login."""
        return self._names.isImmediate and self._zone.features.get(Accounts) is None

    def admitGuest(self, session: Session, name: str) -> User:
        self._screen(session, name, None)
        return self._zone.logins.login(session, name)

    async def admit(self, session: Session, name: str, attempt: Attempt) -> User:
        zone = self._zone
        if attempt.isRegistration and await zone.remoteUsers.find(name) is not None:
            raise nameTaken(name.strip())
        accounts = zone.features.get(Accounts)
        if accounts is None:
            if attempt.externalId is not None:
                zone.features.need(Accounts)
            return await self._claimAndAdmitGuest(session, name)
        zone.logins.checkSession(session)
        if attempt.isRegistration:
            zone.logins.checkSpace(session.address)
            self._screen(session, name, None)
        account = await accounts.identify(session, name, attempt)
        if account is None:
            return await self._claimAndAdmitGuest(session, name)
        self._screen(session, account.name, account)
        self.rivalOf(account)
        await accounts.grantToken(account, attempt)
        async with self._names.claiming(session, account.name, account):
            return await self._admitAccount(session, accounts, account)

    async def _claimAndAdmitGuest(self, session: Session, name: str) -> User:
        async with self._names.claiming(session, name, None) as claimed:
            self._screen(session, name, None)
            return self._zone.logins.login(session, claimed)

    async def _admitAccount(self, session: Session, accounts: Accounts, account: Account) -> User:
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
            if (rival := self.rivalOf(account)) is None:
                break
            # A user cannot be renamed, and only a match is worth keeping the old name for.
            if rival.key == account.key and any(
                rival.name == account.name or zone.holdsMatch(room) for room in rival.rooms
            ):
                accounts.applyEverywhere(account.key, account.role)
                zone.takeOver(rival, session)
                return rival
            await self.replace(rival, account)
        user = zone.logins.login(session, account.name, key=account.key, role=account.role)
        for entered in filter(None, onEntry):
            entered(user)
        return user

    def _screen(self, session: Session, name: str, account: Account | None) -> None:
        features = self._zone.features
        if account is None:
            features.checkName(name)
            features.checkEntry(None, "guest", session.address)
        else:
            features.checkEntry(account.key, account.role, session.address)

    def rivalOf(self, account: Account) -> User | None:
        """Who is in the way: the account itself, or a guest who took its name before it was registered."""
        zone, accounts = self._zone.public, self._zone.features.get(Accounts)
        earlier = zone.userByKey(account.key)
        if earlier is not None and not earlier.isAway and accounts and accounts.options.secondLogin == "refuse":
            raise Refusal("alreadyConnected", "That account is logged in on another connection.")
        return earlier or zone.findUser(account.name)

    async def replace(self, rival: User, account: Account) -> None:
        if rival.key == account.key:
            self._zone.logins.disconnect(rival, "replaced", REPLACED)
        else:
            self._zone.logins.disconnect(rival, "nameTaken", "Your name belongs to an account, which has logged in.")
        # So that extensions hear that the rival has left before they hear of the new user, who may have the same key.
        await self._zone.drained(rival.session)
