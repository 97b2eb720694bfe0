"""Where old clients, which keep the rules themselves, park their state. It knows nothing of real games."""

import asyncio
import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Any
from urllib.parse import urlencode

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
    def __init__(self, store: Any, maxGames: int, maxBytes: int) -> None:
        """`store` is an extension's `api.store`."""
        self._store = store
        self._maxGames = maxGames
        self._maxBytes = maxBytes
        # Transactions alone keep the count right, but a crowd of them would run out of attempts on its one key.
        self._writing = asyncio.Lock()

    async def answer(self, params: Mapping[str, str]) -> str:
        if (number := _integer(params, "filename")) is None:
            return _pairs(nErrorNumber=Error.filename)
        key = f"mailbox/{number}"
        match params.get("action"):
            case "VIEW":
                stored = await self._store.get(key, {})
                return _pairs(nErrorNumber=Error.none, **{name: stored.get(name) or " " for name in FIELDS})
            case "INSERT":
                async with self._writing:
                    error = await self._store.transaction(lambda transaction: self._insert(transaction, key, params))
                return _pairs(nErrorNumber=error) if error else _pairs(messageID=int(params["messageID"]) + 1)
            case "CLEAR":
                async with self._writing:
                    await self._store.transaction(lambda transaction: self._clear(transaction, key))
                return "deleting"
        return _pairs(nErrorNumber=Error.action)

    async def _insert(self, transaction: Any, key: str, params: Mapping[str, str]) -> Error:
        stored = await transaction.get(key, {})
        if error := _checkInsert(params, stored):
            return error
        fields = {name: params.get(name, "") for name in FIELDS}
        if sum(len(value.encode()) for value in fields.values()) > self._maxBytes:
            return Error.tooLarge
        if not stored:
            count = await transaction.get(_COUNT_KEY, 0)
            if count >= self._maxGames:
                return Error.full
            transaction.put(_COUNT_KEY, count + 1)
        transaction.put(key, fields)
        return Error.none

    async def _clear(self, transaction: Any, key: str) -> None:
        if await transaction.get(key):
            transaction.delete(key)
            transaction.put(_COUNT_KEY, await transaction.get(_COUNT_KEY, 0) - 1)
