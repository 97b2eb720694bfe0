"""Finds out which account a login is for, and lets users look after theirs."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Any, Literal

import attrs
from msgspec import Meta

from ...core.limits.addresses import networkOf
from ...core.limits.options import Seconds
from ...core.messages.descriptions import describeUser
from ...core.messages.notices import CoreEvent
from ...core.model import Session, User, deliver
from ...core.names import cleanName, nameTaken
from ...core.refusal import Refusal
from ...core.roles import Role
from ...interfaces import Identity, OptionalSection
from ..feature import Feature, FeatureZone, answers, requireRole, thoseWhoSee
from ..guesttokens import Guest
from ..nodes import remote
from . import requests
from .passwords import MAX_PASSWORD_LENGTH, checkNewPassword
from .repository import DEFAULT_REALM, Account, AccountRepository, badToken, isOurToken
from .webtokens import JwtAuthenticator, JwtOptions

Visibility = Literal["public", "private", "readOnly"]


@attrs.frozen(kw_only=True)
class AccountOptions(OptionalSection):
    """Registered names with passwords, roles and profiles."""

    allowGuests: bool = True
    """Whether people may log in without an account."""
    allowRegistration: bool = True
    """Whether clients may make accounts."""
    secondLogin: Literal["replace", "refuse"] = "replace"
    """`replace` disconnects the account's first connection, and takes its seats over. `refuse` turns the second away,
    unless the first has dropped."""
    realm: Annotated[str, Meta(min_length=1, max_length=100)] = DEFAULT_REALM
    """Zones of one realm share their accounts and roles. Profiles, friends, ratings and bans are each zone's own."""
    minPasswordLength: Annotated[int, Meta(ge=1, le=MAX_PASSWORD_LENGTH)] = 8
    """The fewest characters in a password. The most is 256."""
    tokenLifetime: Seconds = 30 * 24 * 3600
    """Seconds for which a token logs its account in. An account holds its 20 latest tokens."""
    profile: dict[str, Visibility] = attrs.Factory(dict)
    """The fields of a profile, by name: `public`, `private` (seen only by its owner) or `readOnly` (public, and set
    only by extensions)."""
    jwt: JwtOptions | None = None
    """Logins with a JSON Web Token that your website has signed."""
    authenticators: dict[str, Any] = attrs.Factory(dict)  # Instances, once the section has been prepared.
    """Other ways to log in, by a name of your choice. Each has `use`, which names a class, and its `settings`."""


@attrs.define
class Attempt:
    """One client's request to log in."""

    password: str | None = attrs.field(repr=False)
    token: str | None = attrs.field(repr=False)
    isRegistration: bool
    isCustom: bool
    """Whether an extension handles it. Credentials that mean nothing here may then be its own."""
    isHashed: bool = False
    """Whether the client has sent a hash in place of its password."""
    mayTakeOver: bool = True
    """Whether it may take the place of the account's other session."""
    externalId: str | None = None
    hasGuestToken: bool = False
    guest: Guest | None = None
    """Whom the guest token stands for, if its signature is right."""
    isNameRemembered: bool = False
    """Whether the client gave no name, so that the guest's last one stands in."""
    deservesToken: bool = False
    grantedToken: str | None = attrs.field(default=None, repr=False)


class Accounts(Feature[AccountOptions]):
    name = "accounts"

    @property
    def repository(self) -> AccountRepository:
        return AccountRepository(self.zone.runtime.store, self.options.realm, self.world.clock.now, self.world.entropy)

    async def load(self) -> None:
        await self.repository.indexLookAlikes()
        # `reynard user` may have changed their roles, and a guest may have registered since their room was saved.
        users = [user for user in self.localUsers() if user.role != "guest" or (user.isAway and not user.isBot)]
        for start in range(0, len(users), 500):
            batch = users[start : start + 500]
            accounts = await asyncio.gather(*[self.repository.byKey(user.key) for user in batch])
            for user, account in zip(batch, accounts, strict=True):
                if account is not None or user.role != "guest":
                    self._applyRole(self.localUser(user.key) or user, account.role if account else "user")

    async def catchUp(self) -> None:
        await self.load()

    async def find(self, name: str) -> Account | None:
        isShort = len(name) <= 4 * self.world.limits.maxNameLength
        return await self.repository.byName(name) if isShort else None

    async def require(self, name: str) -> Account:
        if (account := await self.find(name)) is None:
            raise Refusal("noSuchUser", "There is no account of that name.")
        return account

    async def identify(self, session: Session, name: str, attempt: Attempt) -> Account | None:
        """None for a guest."""
        if attempt.externalId is not None:
            return await self._link("extension", Identity(attempt.externalId, name))
        if attempt.token and (account := await self.byToken(attempt.token)) is not None:
            attempt.grantedToken = attempt.token if isOurToken(attempt.token) else None
            return account
        name = cleanName(name, self.world.limits.maxNameLength) if name.strip() else ""
        if attempt.isRegistration:
            return await self._register(session, name, attempt, partial(self.zone.logins.checkSession, session))
        known = await self.find(name) if name else None
        hasCredentials = attempt.token or attempt.password
        if hasCredentials and (verified := await self._checkCredentials(session, name, known, attempt)):
            return verified
        if attempt.isHashed and (known is not None or not attempt.isCustom):
            raise Refusal("hashedPassword", "An account needs its password or a token, and this client sent a hash.")
        if known is not None:
            raise Refusal("nameRegistered", f"The name {known.name} is registered. Log in with its password.")
        if not self.options.allowGuests:
            raise Refusal("notRegistered", "This zone is for registered users.")
        if name and await self.repository.isImitation(name):
            raise Refusal("nameRegistered", f"The name {name} looks too much like one that is registered.")
        return None

    async def byToken(self, token: str) -> Account | None:
        """None unless it looks like an account's token or a JWT. Neither can be guessed, so there is no throttle."""
        if isOurToken(token):
            return await self.repository.byToken(token)
        jwt = self.options.jwt and JwtAuthenticator(self.options.jwt, self.world.clock.now)
        identity = jwt.authenticate("", None, token) if jwt else None
        return None if identity is None else await self._link("jwt", identity)

    async def _checkCredentials(
        self, session: Session, name: str, known: Account | None, attempt: Attempt
    ) -> Account | None:
        with self._guessing(session, name):
            if attempt.password and known is not None and known.passwordHash is not None:
                await self._verify(session, known, attempt.password)
                attempt.deservesToken = True
                return known
            for scheme, authenticator in self.options.authenticators.items():
                identity: Any = authenticator.authenticate(name, attempt.password, attempt.token)
                if inspect.isawaitable(identity):
                    async with asyncio.timeout(self.world.limits.handlerTimeout):
                        identity = await identity
                if identity is not None:
                    # Again, since other guesses may have failed while this one was under way.
                    self._checkWanted(session, name)
                    return await self._link(scheme, identity)
            if attempt.isCustom and known is None:
                return None
            raise badToken() if attempt.token else _wrongPassword()

    async def _verify(self, session: Session, account: Account, password: str) -> None:
        passwords, checkWanted = self.zone.runtime.passwords, partial(self._checkWanted, session, account.name)
        if not (
            account.passwordHash
            and await passwords.verify(password, account.passwordHash, checkWanted, session.address)
        ):
            raise _wrongPassword()
        passwords.attempts.guessedRight(self.options.realm, account.name, session.address)

    def _checkWanted(self, session: Session, name: str) -> None:
        if session.isClosed:
            raise Refusal("connectionClosed", "The client has disconnected.")
        self.zone.runtime.passwords.attempts.checkGuess(self.options.realm, name, session.address)

    @contextmanager
    def _guessing(self, session: Session, name: str) -> Iterator[None]:
        """Refuses after too many wrong guesses, and counts a refusal inside as one more."""
        self._checkWanted(session, name)
        try:
            yield
        except Refusal as refusal:
            if refusal.code not in ("tooManyAttempts", "connectionClosed", "busy", "storeUnavailable"):
                self.zone.runtime.passwords.attempts.guessedWrong(self.options.realm, name, session.address)
            raise

    async def _link(self, scheme: str, identity: Identity) -> Account:
        name: str | Refusal
        try:
            name = cleanName(identity.name, self.world.limits.maxNameLength)
            self.zone.features.checkName(name)
        except Refusal as refusal:
            name = refusal
        return await self.repository.link(scheme, identity.id, name, identity.role)

    async def _register(
        self, session: Session, name: str, attempt: Attempt, checkWanted: Callable[[], None]
    ) -> Account:
        if not self.options.allowRegistration:
            raise Refusal("notAllowed", "This zone does not take registrations.")
        cleanName(name, self.world.limits.maxNameLength)
        checkNewPassword(attempt.password or "", self.options.minPasswordLength)
        guestKey, holder = attempt.guest and attempt.guest.key, self.zone.public.findUser(name)
        if (holder is not None and holder.key != guestKey) or await self.find(name) is not None:
            raise nameTaken(name)
        passwords, origin = self.zone.runtime.passwords, ("registration", networkOf(session.address))
        passwords.attempts.check(origin, self.world.limits.maxRegistrations)
        passwords.attempts.add(origin)
        passwordHash = await passwords.hash(attempt.password or "", checkWanted, session.address)
        attempt.deservesToken = True
        return await self.repository.create(name, passwordHash, guestKey=guestKey)

    async def grantToken(self, account: Account, attempt: Attempt) -> None:
        if attempt.deservesToken:
            attempt.grantedToken = await self.repository.issueToken(account, self.options.tokenLifetime)

    async def setRole(self, key: str, role: Role) -> None:
        if role not in ("user", "moderator", "admin"):
            raise Refusal("badRequest", "An account's role is user, moderator or admin.")
        await self.repository.setRole(key, role)
        self.applyEverywhere(key, role)
        self.zone.otherNodes.broadcast(self.applyEverywhere, key, role)

    @remote("SharedAccounts.roleChanged")
    def applyEverywhere(self, key: str, role: Role) -> None:
        for zone in self.zone.runtime.zones.values():
            if (accounts := zone.features.get(Accounts)) is not None and (user := accounts.localUser(key)) is not None:
                accounts._applyRole(user, role)

    def _applyRole(self, user: User, role: Role) -> None:
        if user.role != role:
            user.role = role
            deliver(CoreEvent("roleChanged", None, describeUser(user)), thoseWhoSee(user))
            self.zone.remoteUsers.changed(user)

    @answers(requests.RegisterGuest)
    async def _registerGuest(self, user: User, request: requests.RegisterGuest) -> dict[str, Any]:
        """The account has the guest's name, since a user cannot be renamed."""
        if user.role != "guest":
            raise Refusal("notAllowed", "You have an account already.")
        attempt = Attempt(request.password, None, isRegistration=True, isCustom=False, guest=Guest(user.key, user.name))
        self.zone.features.checkName(user.name)
        onEntry = await asyncio.gather(*[part.prepareLogin(user.key) for part in self.zone.features])
        account = await self._register(user.session, user.name, attempt, partial(self.zone.rooms.checkPresent, user))
        if user.isLoggedIn and user.role == "guest":
            self.applyEverywhere(account.key, account.role)
            for entered in filter(None, onEntry):
                entered(user)
        await self.grantToken(account, attempt)
        return {"user": describeUser(user), "token": attempt.grantedToken}

    @answers(requests.SetRole)
    async def _setRole(self, user: User, request: requests.SetRole) -> None:
        requireRole(user, "admin")
        account = await self.require(request.name)
        if account.role == "admin":
            raise Refusal("notAllowed", "An admin's role is changed on the server, with `reynard user`.")
        await self.setRole(account.key, request.role)

    @answers(requests.ChangePassword)
    async def _changePassword(self, user: User, request: requests.ChangePassword) -> dict[str, str | None]:
        requireRole(user, "user")
        checkNewPassword(request.newPassword, self.options.minPasswordLength)
        with self._guessing(user.session, user.name):
            if (account := await self.repository.byKey(user.key)) is None:
                raise _wrongPassword()
            await self._verify(user.session, account, request.password)
        checkWanted = partial(self._checkWanted, user.session, user.name)
        passwordHash = await self.zone.runtime.passwords.hash(request.newPassword, checkWanted, user.session.address)
        account = await self.repository.setPassword(user.key, passwordHash)
        return {"token": await self.repository.issueToken(account, self.options.tokenLifetime)}

    @answers(requests.RevokeToken)
    async def _revokeToken(self, user: User, request: requests.RevokeToken) -> None:
        requireRole(user, "user")
        await self.repository.revoke(user.key, request.token)


async def locateUnlessAccount(zone: FeatureZone, name: str) -> User | None:
    """Looks on other nodes only if there is no account of that name, whose record would serve as well."""
    user, accounts = zone.public.findUser(name), zone.features.get(Accounts)
    return user or (None if accounts and await accounts.find(name) else await zone.locateUser(name))


def _wrongPassword() -> Refusal:
    return Refusal("wrongPassword", "The name or the password is wrong.")
