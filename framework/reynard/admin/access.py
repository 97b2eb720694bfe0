"""Who is an admin: logging in, the sessions that follow, and the link that sets up the first account."""

import asyncio
import contextlib
import hashlib
import hmac
import logging
from base64 import urlsafe_b64encode
from functools import partial
from typing import Annotated

from msgspec import Meta

from ..app.server import Server
from ..config.operations import AdminOptions
from ..core.names import cleanName
from ..core.refusal import Refusal
from ..features.accounts.passwords import checkNewPassword
from ..features.accounts.repository import Account, AccountRepository
from .endpoints import Caller, endpoint
from .sessionstore import Session, SessionStore

log = logging.getLogger("reynard.audit")

MIN_PASSWORD_LENGTH = 8
STORE_TIMEOUT = 1
SESSION_ID = r"\A[0-9a-f]{64}\Z"


class Access:
    def __init__(self, server: Server, sessionStore: SessionStore) -> None:
        self._server = server
        self._runtime = server.runtime
        self._sessionStore = sessionStore
        self._setupCode: str | None = None
        self._settingUp = asyncio.Lock()

    @property
    def _options(self) -> AdminOptions:
        return self._server.config.keys.admin or AdminOptions()

    @property
    def _accounts(self) -> AccountRepository:
        world = self._runtime.world
        return AccountRepository(self._runtime.store, self._options.realm, world.clock.now, world.entropy)

    def _newSecret(self) -> str:
        return urlsafe_b64encode(self._runtime.world.entropy(24)).decode()

    async def offerSetup(self) -> str | None:
        """The code for making the first admin, if there is none. Call it at the start: it also migrates the admins."""
        # A store that has just failed is no reason not to serve.
        with contextlib.suppress(Refusal):
            if names := await self._accounts.migrateConsoleAccess():
                log.warning(
                    "These admins keep their console access, which a game's setRole no longer gives: %s. "
                    "To take it away, run `reynard user role NAME user`",
                    ", ".join(map(repr, sorted(names))),
                )
            if self._server.config.keys.admin is not None and not await self._accounts.hasAdmin():
                self._setupCode = self._newSecret()
        return self._setupCode

    async def _maySetUp(self, code: str) -> bool:
        isRight = self._setupCode is not None and hmac.compare_digest(_digest(code), _digest(self._setupCode))
        return isRight and not await self._accounts.hasAdmin()

    @endpoint("POST", "setup/check", isPublic=True)
    async def checkSetup(self, caller: Caller, code: str = "") -> dict[str, bool]:
        """Gives `hasAdmin`, and whether the set-up link's `code` `isValid`."""
        return {"hasAdmin": await self._accounts.hasAdmin(), "isValid": await self._maySetUp(code)}

    @endpoint("POST", "setup", isPublic=True)
    async def setup(self, caller: Caller, code: str, name: str, password: str) -> dict[str, str]:
        """Makes the first admin, with the `code` of the set-up link. Gives `name`, `token` and `sessionId`."""
        async with self._settingUp:
            if not await self._maySetUp(code):
                origin = "another node or " if self._server.config.keys.cluster else ""
                raise Refusal(
                    "notAllowed", f"This set-up link has been used, or is from {origin}an earlier start of the server."
                )
            name = cleanName(name, self._runtime.world.limits.maxNameLength)
            checkNewPassword(password, MIN_PASSWORD_LENGTH)
            passwordHash = await self._runtime.passwords.hash(password, lambda: None, caller.address)
            account = await self._accounts.create(name, passwordHash, "admin", hasConsole=True)
            self._setupCode = None
        return await self._beginSession(caller, account)

    @endpoint("POST", "login", isPublic=True)
    async def login(self, caller: Caller, name: str, password: str) -> dict[str, str]:
        """Gives `name`, `token` and `sessionId`. Failed logins are throttled as players' are, by each node.

        A session ends at a single server's restart, and when the account loses its access or its password changes.

        In a cluster, sessions are in the store, as digests. They work at every node, outlive the one that made them,
        and end everywhere at a logout. While the store is down nobody can log in. A node then accepts the sessions that
        began while it was running or that it has seen since, and answers others with `storeUnavailable`.
        """
        passwords, address = self._runtime.passwords, caller.address
        name = cleanName(name, self._runtime.world.limits.maxNameLength)
        guesser = self._options.realm, name, address
        checkAttempts = partial(passwords.attempts.checkGuess, *guesser)
        checkAttempts()
        account = await self._accounts.byName(name)
        if not (
            account
            and account.passwordHash
            and await passwords.verify(password, account.passwordHash, checkAttempts, address)
        ):
            passwords.attempts.guessedWrong(*guesser)
            log.warning("A login as %r from %s failed", name, address)
            raise Refusal("wrongPassword", "The name or the password is wrong.")
        passwords.attempts.guessedRight(*guesser)
        if not await self._accounts.hasConsole(account.key):
            log.warning("%r at %s has no console access", account.name, address)
            raise Refusal(
                "notAllowed", "That account has no console access. On the server, `reynard user role` gives it."
            )
        return await self._beginSession(caller, account)

    async def _beginSession(self, caller: Caller, account: Account) -> dict[str, str]:
        token, options = self._newSecret(), self._options
        expiry = self._runtime.world.clock.now() + options.sessionLifetime
        session = Session(account.key, account.name, _passwordDigest(account), options.realm, expiry)
        await self._sessionStore.add(_digest(token), session)
        caller.name, caller.details = account.name, {}
        # The id names the session, and cannot be used to act in it.
        return {"name": account.name, "token": token, "sessionId": _digest(token).hex()}

    @endpoint("POST", "logout")
    async def logout(self, caller: Caller) -> None:
        """Ends the caller's session."""
        await self._sessionStore.end(_digest(caller.token))

    @endpoint("POST", "sessions/end", isPublic=True)
    async def endSession(self, caller: Caller, sessionId: Annotated[str, Meta(pattern=SESSION_ID)]) -> None:
        """Ends that session.

        It takes no token, so that the page can drop its own at once and repeat the logout until it is confirmed.
        """
        if (session := await self.findSession(sessionId)) is not None:
            caller.name, caller.details = session.name, {}
            await self._sessionStore.end(bytes.fromhex(sessionId))

    async def findSession(self, id: str) -> Session | None:
        session = await self._sessionStore.find(bytes.fromhex(id), self._runtime.loop.time() + STORE_TIMEOUT)
        return session if session and session.expiry > self._runtime.world.clock.now() else None

    async def identify(self, token: str) -> str:
        """Gives the admin's name."""
        deadline = self._runtime.loop.time() + STORE_TIMEOUT
        if token and (session := await self._sessionStore.find(_digest(token), deadline)) is not None:
            if await self._isStillValid(session, deadline):
                return session.name
            await self._sessionStore.end(_digest(token))
        raise Refusal("notLoggedIn", "Log in as an admin.")

    async def _isStillValid(self, session: Session, deadline: float) -> bool:
        """Reads the account each time, since `reynard user` may have changed its role or its password."""
        if session.expiry <= self._runtime.world.clock.now() or session.realm != self._options.realm:
            return False
        try:
            async with asyncio.timeout_at(deadline):
                hasConsole = await self._accounts.hasConsole(session.key)
                latest = await self._accounts.byKey(session.key) if hasConsole else None
        except (Refusal, TimeoutError):
            # An admin is needed most while the store is down.
            return True
        return latest is not None and _passwordDigest(latest) == session.passwordDigest


def _passwordDigest(account: Account) -> bytes:
    return _digest(account.passwordHash or "")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
