"""The accounts of one realm, in the store. `reynard user` works on this too."""

import hashlib
import hmac
import re
from base64 import urlsafe_b64encode
from collections.abc import Callable

import msgspec

from ...core.names import foldName
from ...core.refusal import Refusal
from ...core.user import ACCOUNT_PREFIX, Role
from ...interfaces import IStore
from ...store.keyvalue import Transaction
from ..feature import keyPart, recordsIn

DEFAULT_REALM = "default"
MAX_TOKENS = 20

_TOKEN = re.compile(r"rt\.(a[\w-]{16})\.[\w-]{32}", re.ASCII)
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


class AccountBook:
    def __init__(self, store: IStore, realm: str, now: Callable[[], float], entropy: Callable[[int], bytes]) -> None:
        self._records = recordsIn(store, f":accounts/{realm}")
        self._now = now
        self._entropy = entropy

    async def byKey(self, key: str) -> Account | None:
        account: Account | None = await self._records.get(f"account/{keyPart(key)}", type=Account)
        return account

    async def byName(self, name: str) -> Account | None:
        key = await self._records.get(_nameKey(name))
        return None if key is None else await self.byKey(key)

    async def page(self, after: str | None) -> list[Account]:
        """`after` is the last key of the page before."""
        entries = await self._records.list("account/", after=after and f"account/{after}", limit=500, type=Account)
        return [entry.value for entry in entries]

    async def hasAdmin(self) -> bool:
        """One who can log in with a password."""
        return bool(await self._records.list("admin/", limit=1))

    async def create(self, name: str, passwordHash: str, role: Role = "user") -> Account:
        async def add(transaction: Transaction) -> Account:
            account = Account(self._newKey(), name, role, self._now(), passwordHash)
            await _claimName(transaction, account)
            return _put(transaction, account)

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
            account = await transaction.get(f"account/{key}", type=Account)
            before = account.name, account.role
            account.role = role or account.role
            # A new name that is not free is no reason to lock its owner out.
            isNew = isinstance(name, str) and name != account.name and not _isInvented(name)
            if isNew and isinstance(name, str) and await transaction.get(_nameKey(name), key) == key:
                transaction.delete(_nameKey(account.name))
                transaction.put(_nameKey(name), key)
                account.name = name
            return account if (account.name, account.role) == before else _put(transaction, account)

        return await self._records.transaction(find)

    async def change(self, key: str, edit: Callable[[Account], None]) -> Account:
        async def rewrite(transaction: Transaction) -> Account:
            account: Account | None = await transaction.get(f"account/{keyPart(key)}", type=Account)
            if account is None:
                raise Refusal("noSuchUser", "There is no such account.")
            edit(account)
            return _put(transaction, account)

        return await self._records.transaction(rewrite)

    async def setRole(self, key: str, role: Role) -> None:
        await self.change(key, lambda account: setattr(account, "role", role))

    async def setPassword(self, key: str, passwordHash: str) -> Account:
        """Revokes every token, since whoever knew the old password may hold one."""

        def edit(account: Account) -> None:
            account.passwordHash, account.tokens = passwordHash, {}

        return await self.change(key, edit)

    async def issueToken(self, verified: Account, seconds: float) -> str | None:
        """None if the store takes no writes. A token is for the next visit, and this one can do without."""
        token = f"rt.{verified.key}.{urlsafe_b64encode(self._entropy(24)).decode()}"

        def edit(account: Account) -> None:
            if account.passwordHash != verified.passwordHash:
                raise Refusal("wrongPassword", "The password has just been changed.")
            valid = [each for each in account.tokens.items() if each[1] > self._now()]
            account.tokens = dict([*valid, (_digest(token), self._now() + seconds)][-MAX_TOKENS:])

        try:
            await self.change(verified.key, edit)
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

        await self.change(key, edit)

    def _newKey(self) -> str:
        return ACCOUNT_PREFIX + urlsafe_b64encode(self._entropy(12)).decode()


async def _claimName(transaction: Transaction, account: Account) -> None:
    if _isInvented(account.name):
        raise Refusal("badName", "Names like that are kept for guests and bots.")
    if await transaction.get(_nameKey(account.name)) is not None:
        raise Refusal("nameTaken", f"The name {account.name} is taken.")
    transaction.put(_nameKey(account.name), account.key)


def _put(transaction: Transaction, account: Account) -> Account:
    transaction.put(f"account/{account.key}", account)
    if account.role == "admin" and account.passwordHash is not None:
        transaction.put(f"admin/{account.key}", True)
    else:
        transaction.delete(f"admin/{account.key}")
    return account


def _isInvented(name: str) -> bool:
    return _INVENTED_NAME.fullmatch(foldName(name)) is not None


def _nameKey(name: str) -> str:
    return f"name/{keyPart(foldName(name))}"


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
