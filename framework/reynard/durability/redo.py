"""Repeats an `api.store.transaction` after a conflict, for a turn that cannot run again as a whole."""

import copy
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..runtime.inputs import LoadedExtension
from ..store.keyvalue import KeyValueStore, Transaction
from .statecodec import packUnchecked
from .turnwrites import TurnWrites

Work = Callable[[Transaction], Awaitable[Any]]


class TransactionStep:
    """Stands in for a transaction's `work`, and remembers its last run."""

    def __init__(self, runner: LoadedExtension, work: Work, storeOn: Callable[[TurnWrites], KeyValueStore]) -> None:
        self._runner, self._work, self._storeOn = runner, work, storeOn

    async def run(self, transaction: Transaction) -> Any:
        room = self._room = copy.copy(self._runner.room)
        assert room is not None
        room._seats, self._state = dict(room._seats), packUnchecked(self._runner.extension.state)
        self._transaction, self._result = transaction, await self._work(transaction)
        return self._result

    async def __call__(self, turnWrites: TurnWrites) -> bool:
        # First on the old values: if it writes something else now, it depends on more than the store and the state.
        trial = self._transaction._rewound()
        with self._withStateOfLastRun():
            await self._work(trial)
        if trial._writes != self._transaction._writes:
            return False
        return bool(await self._storeOn(turnWrites).transaction(self._rerun) == self._result)

    async def _rerun(self, transaction: Transaction) -> Any:
        with self._withStateOfLastRun():
            return await self._work(transaction)

    @contextmanager
    def _withStateOfLastRun(self) -> Iterator[None]:
        members = vars(self._runner.extension)
        present = {"state": members["state"], "room": members["room"]}
        members.update(state=self._runner.spec.codec.unpack(self._state), room=self._room)
        try:
            yield
        finally:
            members.update(present)
