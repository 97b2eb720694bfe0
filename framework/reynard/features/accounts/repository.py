"""The accounts of one realm, in the store. `reynard user` works on this too."""

import asyncio
import hashlib
import hmac
import re
from base64 import urlsafe_b64encode
from collections.abc import Callable
from functools import partial

import msgspec

from ...core.names import foldName, nameTaken
from ...core.refusal import Refusal
from ...core.roles import ACCOUNT_PREFIX, Role
from ...interfaces import IStore
from ...store.keyvalue import Transaction
from ..feature import keyPart, recordsIn
from . import lookalikes

DEFAULT_REALM = "default"
MAX_TOKENS = 20

# What a console key holds. Earlier releases wrote the first for every admin who had a password.
_BY_ROLE, _GRANTED = True, "granted"

_INDEXED = f"{lookalikes.PREFIX}complete"
# A name has up to three shapes, and a transaction up to 1000 keys.
_INDEXED_AT_ONCE = 250
_TOKEN = re.compile(r"rt\.([ag][\w-]{16})\.[\w-]{32}", re.ASCII)
_INVENTED_NAME = re.compile(r"(guest|bot)_\d+")


class Account(msgspec.Struct):
    key: str
    name: str
    role: Role
    createdAt: float
    passwordHash: str | None = None
    tokens: dict[bytes, float] = {}
    """When each token expires, by its digest, oldest first."""

    def __repr__(self) -> str:
        return f"<Account {self.name!r}>"


def isOurToken(token: str) -> bool:
    return token.startswith("rt.")


def badToken() -> Refusal:
    return Refusal("badToken", "That token is not valid. Log in again.")


class AccountRepository:
    def __init__(self, store: IStore, realm: str, now: Callable[[], float], entropy: Callable[[int], bytes]) -> None:
        self._records = recordsIn(store, f":accounts/{realm}")
        self._now = now
        self._entropy = entropy

    async def byKey(self, key: str) -> Account | None:
        return await self._records.get(f"account/{keyPart(key)}", type=Account)

    async def byName(self, name: str) -> Account | None:
        key = await self._records.get(_nameKey(name))
        return None if key is None else await self.byKey(key)

    async def isImitation(self, name: str) -> bool:
        """Whether it looks like the name of an account."""
        return bool(await lookalikes.holdersOf(self._records, name))

    async def indexLookAlikes(self) -> None:
        """Once, for accounts that are older than the index. It may be cut short, or run on several nodes at once."""

        async def enter(accounts: list[Account], transaction: Transaction) -> None:
            # The transaction remembers these reads, which the store can do together.
            await asyncio.gather(*[lookalikes.holdersOf(transaction, each.name) for each in accounts])
            for account in accounts:
                await lookalikes.enter(transaction, account.name, account.key)

        if await self._records.get(_INDEXED):
            return
        after = None
        while page := await self._records.list("account/", after=after, limit=_INDEXED_AT_ONCE, type=Account):
            await self._records.transaction(partial(enter, [entry.value for entry in page]))
            after = page[-1].key
        # Without accounts there is nothing to remember, so a server that nobody has used writes nothing.
        if after is not None:
            await self._records.put(_INDEXED, True)

    async def page(self, after: str | None) -> list[Account]:
        """`after` is the last key of the page before."""
        entries = await self._records.list("account/", after=after and f"account/{after}", limit=500, type=Account)
        return [entry.value for entry in entries]

    async def hasAdmin(self) -> bool:
        """Whether some account can log in to the console."""
        return bool(await self._records.list("admin/", limit=1))

    async def hasConsole(self, key: str) -> bool:
        """The role admin is not enough, since any game can give that."""
        return await self._records.get(_consoleKey(key)) is not None

    async def grantConsole(self, key: str) -> bool:
        """Makes the account an admin. Gives whether it has the console too, which takes a password."""

        async def grant(transaction: Transaction) -> bool:
            account = await _stored(transaction, key)
            account.role = "admin"
            transaction.put(_consoleKey(key), _GRANTED)
            return _mayHaveConsole(_put(transaction, account))

        return await self._records.transaction(grant)

    async def migrateConsoleAccess(self) -> list[str]:
        """Grants it to those who had it by their role alone, and gives their names."""

        async def grant(transaction: Transaction, key: str) -> list[str]:
            if await transaction.get(_consoleKey(key)) != _BY_ROLE:
                return []
            transaction.put(_consoleKey(key), _GRANTED)
            return [(await _stored(transaction, key)).name]

        names, after = [], None
        while page := await self._records.list("admin/", after=after):
            for key in [entry.key.removeprefix("admin/") for entry in page if entry.value == _BY_ROLE]:
                names += await self._records.transaction(partial(grant, key=key))
            after = page[-1].key
        return names

    async def create(
        self, name: str, passwordHash: str, role: Role = "user", hasConsole: bool = False, guestKey: str | None = None
    ) -> Account:
        """With `guestKey`, the account has that key."""

        async def add(transaction: Transaction) -> Account:
            if guestKey is not None and await transaction.get(f"account/{guestKey}") is not None:
                raise badToken()
            account = Account(guestKey or self._newKey(), name, role, self._now(), passwordHash)
            await _claimName(transaction, account)
            if hasConsole:
                transaction.put(_consoleKey(account.key), _GRANTED)
            if not await transaction.get(_INDEXED):
                transaction.put(_INDEXED, True)
            return _put(transaction, account)

        await self.indexLookAlikes()
        return await self._records.transaction(add)

    async def link(self, scheme: str, externalId: str, name: str | Refusal, role: Role | None) -> Account:
        """The account of somebody whom another system vouches for. It is made at their first visit.

        `name` may be what is wrong with the name, which matters only then.
        """
        link = f"external/{keyPart(scheme)}/{keyPart(externalId)}"

        async def find(transaction: Transaction) -> Account:
            if (key := await transaction.get(link)) is None:
                if isinstance(name, Refusal):
                    raise name
                account = Account(self._newKey(), name, role or "user", self._now())
                await _claimName(transaction, account)
                transaction.put(link, account.key)
                return _put(transaction, account)
            account = await _stored(transaction, key)
            before = account.name, account.role
            account.role = role or account.role
            # A new name that is not free is no reason to lock its owner out.
            if isinstance(name, str) and name != account.name and await _isFreeFor(transaction, name, key):
                await lookalikes.withdraw(transaction, account.name, key)
                await lookalikes.enter(transaction, name, key)
                transaction.delete(_nameKey(account.name))
                transaction.put(_nameKey(name), key)
                account.name = name
            return account if (account.name, account.role) == before else _put(transaction, account)

        return await self._records.transaction(find)

    async def _change(self, key: str, edit: Callable[[Account], None]) -> Account:
        async def rewrite(transaction: Transaction) -> Account:
            edit(account := await _stored(transaction, key))
            return _put(transaction, account)

        return await self._records.transaction(rewrite)

    async def setRole(self, key: str, role: Role) -> None:
        await self._change(key, lambda account: setattr(account, "role", role))

    async def setPassword(self, key: str, passwordHash: str) -> Account:
        """Revokes every token, since whoever knew the old password may hold one."""

        def edit(account: Account) -> None:
            account.passwordHash, account.tokens = passwordHash, {}

        return await self._change(key, edit)

    async def issueToken(self, verified: Account, seconds: float) -> str | None:
        """None if the store takes no writes. A token is for the next visit, and this one can do without."""
        token = f"rt.{verified.key}.{urlsafe_b64encode(self._entropy(24)).decode()}"

        def edit(account: Account) -> None:
            if account.passwordHash != verified.passwordHash:
                raise Refusal("wrongPassword", "The password has just been changed.")
            valid = [each for each in account.tokens.items() if each[1] > self._now()]
            account.tokens = dict([*valid, (_digest(token), self._now() + seconds)][-MAX_TOKENS:])

        try:
            await self._change(verified.key, edit)
        except Refusal as refusal:
            if refusal.code != "storeUnavailable":
                raise
            return None
        return token

    async def byToken(self, token: str) -> Account:
        match = _TOKEN.fullmatch(token)
        account = await self.byKey(match[1]) if match else None
        digest = _digest(token)
        if account is None or not any(
            hmac.compare_digest(digest, known) and expiry > self._now() for known, expiry in account.tokens.items()
        ):
            raise badToken()
        return account

    async def revoke(self, key: str, token: str | None) -> None:
        """Without `token`, all of them."""

        def edit(account: Account) -> None:
            if token is None:
                account.tokens.clear()
            else:
                account.tokens.pop(_digest(token), None)

        await self._change(key, edit)

    def _newKey(self) -> str:
        return ACCOUNT_PREFIX + urlsafe_b64encode(self._entropy(12)).decode()


async def _stored(transaction: Transaction, key: str) -> Account:
    if (account := await transaction.get(f"account/{keyPart(key)}", type=Account)) is None:
        raise Refusal("noSuchUser", "There is no such account.")
    return account


async def _claimName(transaction: Transaction, account: Account) -> None:
    if _isInvented(account.name):
        raise Refusal("badName", "Names like that are kept for guests and bots.")
    if await transaction.get(_nameKey(account.name)) is not None:
        raise nameTaken(account.name)
    if await lookalikes.holdersOf(transaction, account.name):
        raise Refusal("nameTaken", f"The name {account.name} looks too much like one that is taken.")
    transaction.put(_nameKey(account.name), account.key)
    await lookalikes.enter(transaction, account.name, account.key)


async def _isFreeFor(transaction: Transaction, name: str, key: str) -> bool:
    holder = await transaction.get(_nameKey(name))
    isFree = holder == key or (holder is None and await lookalikes.holdersOf(transaction, name) <= {key})
    return isFree and not _isInvented(name)


def _put(transaction: Transaction, account: Account) -> Account:
    transaction.put(f"account/{account.key}", account)
    if not _mayHaveConsole(account):
        transaction.delete(_consoleKey(account.key))
    return account


def _mayHaveConsole(account: Account) -> bool:
    return account.role == "admin" and account.passwordHash is not None


def _consoleKey(key: str) -> str:
    return f"admin/{key}"


def _isInvented(name: str) -> bool:
    return _INVENTED_NAME.fullmatch(foldName(name)) is not None


def _nameKey(name: str) -> str:
    return f"name/{keyPart(foldName(name))}"


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
