"""Where old clients, which keep the rules themselves, park their state. It knows nothing of real games."""

import asyncio
import re
from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import partial
from typing import Any
from urllib.parse import urlencode

from reynard import HttpRequest, Refusal, ZoneExtension, route

from .networks import isLocal, networkOf
from .settings import DAY, LobbySettings

FIELDS = (
    "pno",
    "nTurn",
    "rnd",
    "p2score",
    "pwd",
    "p1hand",
    "p2hand",
    "board",
    "order",
    "p1toopen",
    "p2toopen",
    "p1score",
)

# Stricter than int(), which takes spaces, underscores and other scripts' digits. The length suits a store's key.
_INTEGER = re.compile(r"[+-]?[0-9]{1,200}")
_COUNT_KEY = "mailboxCount"
_PREFIX = "mailbox/"
_SWEEP_SECONDS = 60 * 60


class Error(IntEnum):
    none = 0
    player = 1
    turn = 2
    round = 3
    firstScore = 5
    secondScore = 6
    filename = 7
    messageId = 8
    tooLarge = 9
    full = 10
    action = 11


def _integer(params: Mapping[str, str], name: str) -> int | None:
    text = params.get(name, "")
    return int(text) if _INTEGER.fullmatch(text) else None


def _pairs(**values: object) -> str:
    return urlencode({"v": "v", **values})


def _checkInsert(params: Mapping[str, str], stored: Mapping[str, str]) -> Error:
    turn, storedTurn = _integer(params, "nTurn"), _integer(stored, "nTurn")
    faults = {
        Error.player: _integer(params, "pno") not in (1, 2),
        Error.turn: turn is None or (storedTurn is not None and turn <= storedTurn),
        Error.round: _integer(params, "rnd") is None,
        Error.secondScore: _integer(params, "p2score") is None,
        Error.firstScore: _integer(params, "p1score") is None,
        Error.messageId: _integer(params, "messageID") is None,
    }
    # Clients expect the last that applies.
    return next((error for error in reversed(faults) if faults[error]), Error.none)


class Mailbox:
    """A game's entry has its `FIELDS`, `savedAt`, and the `network` of its maker unless that is local."""

    def __init__(self, store: Any, settings: LobbySettings, now: Callable[[], float]) -> None:
        """`store` is an extension's `api.store`."""
        self._store = store
        self._settings = settings
        self._now = now
        # Transactions alone keep the count right, but a crowd of them would run out of attempts on its one key.
        self._writing = asyncio.Lock()

    async def answer(self, params: Mapping[str, str], address: str) -> str:
        if (number := _integer(params, "filename")) is None:
            return _pairs(nErrorNumber=Error.filename)
        key = f"{_PREFIX}{number}"
        match params.get("action"):
            case "VIEW":
                stored = await self._store.get(key, {})
                return _pairs(nErrorNumber=Error.none, **{name: stored.get(name) or " " for name in FIELDS})
            case "INSERT":
                async with self._writing:
                    error = await self._store.transaction(partial(self._insert, key, params, networkOf(address)))
                return _pairs(nErrorNumber=error) if error else _pairs(messageID=int(params["messageID"]) + 1)
            case "CLEAR":
                async with self._writing:
                    await self._store.transaction(partial(self._clear, key))
                return "deleting"
        return _pairs(nErrorNumber=Error.action)

    async def sweep(self) -> None:
        """Deletes the games in which nobody has moved for `keepDays`."""
        after = None
        while page := await self._store.list(_PREFIX, after=after):
            after = page[-1].key
            for entry in page:
                if "savedAt" not in entry.value or self._hasExpired(entry.value):
                    async with self._writing:
                        await self._store.transaction(partial(self._expire, entry.key))

    def _hasExpired(self, stored: Mapping[str, Any]) -> bool:
        return bool(self._now() >= stored["savedAt"] + self._settings.keepDays * DAY)

    async def _expire(self, key: str, transaction: Any) -> None:
        if not (stored := await transaction.get(key)):
            return
        if "savedAt" not in stored:
            # From an earlier release. Its time runs from now.
            transaction.put(key, {**stored, "savedAt": self._now()})
        elif self._hasExpired(stored):
            await self._clear(key, transaction)

    async def _insert(self, key: str, params: Mapping[str, str], network: str, transaction: Any) -> Error:
        stored, settings = await transaction.get(key, {}), self._settings
        if error := _checkInsert(params, stored):
            return error
        fields = {name: params.get(name, "") for name in FIELDS}
        if sum(len(value.encode()) for value in fields.values()) > settings.maxMailboxBytes:
            return Error.tooLarge
        if not stored:
            stored = {} if isLocal(network) else {"network": network}
            counts = {each: await transaction.get(each, 0) for each in _countKeys(stored)}
            limits = settings.maxMailboxGames, settings.maxGamesPerAddress
            if any(count >= limit for count, limit in zip(counts.values(), limits, strict=False)):
                return Error.full
            for each, count in counts.items():
                transaction.put(each, count + 1)
        transaction.put(key, {**stored, **fields, "savedAt": self._now()})
        return Error.none

    async def _clear(self, key: str, transaction: Any) -> None:
        if stored := await transaction.get(key):
            transaction.delete(key)
            for each in _countKeys(stored):
                if (count := await transaction.get(each, 0)) > 1:
                    transaction.put(each, count - 1)
                else:
                    transaction.delete(each)


def _countKeys(stored: Mapping[str, Any]) -> list[str]:
    """That of all games, and then that of its maker's."""
    return [_COUNT_KEY, f"{_COUNT_KEY}/{stored['network']}"] if "network" in stored else [_COUNT_KEY]


class MailboxRoute(ZoneExtension):
    """The lobby's base class, since the mailbox shares its settings and its store."""

    settings: LobbySettings

    def start(self) -> None:
        self.mailbox = Mailbox(self.api.store, self.settings, self.api.now)
        self.api.every(_SWEEP_SECONDS, self.sweepMailbox)

    @route("scramble.jsp", methods=["GET", "POST"])
    async def serveMailbox(self, request: HttpRequest) -> str:
        """The mailbox. Send `action` and an integer `filename`, in the query or a form. Other parameters are ignored.

        Answers are URL-encoded. A game goes within an hour of the end of its `keepDays`.

        - `INSERT` stores `pno`, `nTurn`, `rnd`, `p2score`, `pwd`, `p1hand`, `p2hand`, `board`, `order`, `p1toopen`,
          `p2toopen` and `p1score`. It answers `v=v&messageID=N`, one more than the request's `messageID`.
        - `VIEW` answers `v=v&nErrorNumber=0` and those twelve fields, each a single space where nothing is stored.
        - `CLEAR` removes the game, and answers `deleting`.

        A refusal stores nothing, and answers `v=v&nErrorNumber=N` with status 200. Error 7 comes before all others. Of
        the next six, the last that applies is given.

        - 7: `filename` is not an integer, which is an optional sign and up to 200 digits.
        - 1: `pno` is not 1 or 2.
        - 2: `nTurn` is not an integer, or not greater than the stored one.
        - 3: `rnd` is not an integer.
        - 6: `p2score` is not an integer.
        - 5: `p1score` is not an integer.
        - 8: `messageID` is not an integer.
        - 9: An otherwise valid game is over `maxMailboxBytes`.
        - 10: The game is new, and the mailbox or its address's share is full.
        - 11: `action` is none of the three.
        """
        if not self.settings.mailbox:
            raise Refusal("noSuchRoute", "The mailbox is switched off.")
        return await self.mailbox.answer({name: str(value) for name, value in request.params.items()}, request.address)

    async def sweepMailbox(self) -> None:
        await self.mailbox.sweep()
