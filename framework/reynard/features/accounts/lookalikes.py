"""The index by which a name that looks like an account's is found.

Each shape lists the keys of its accounts. It lists several only for those that are older than the index.
"""

import asyncio

from ...store.keyvalue import KeyValueStore, Transaction
from ..confusables import VERSION, shapesOf
from ..feature import keyPart

PREFIX = f"shape/{VERSION}/"


def _keysFor(name: str) -> list[str]:
    return [PREFIX + keyPart(shape) for shape in sorted(shapesOf(name))]


async def holdersOf(records: KeyValueStore | Transaction, name: str) -> set[str]:
    """The keys of the accounts whose names look like this one."""
    return set().union(*await asyncio.gather(*[records.get(key, ()) for key in _keysFor(name)]))


async def enter(transaction: Transaction, name: str, account: str) -> None:
    for key in _keysFor(name):
        if account not in (holders := await transaction.get(key, [])):
            transaction.put(key, [*holders, account])


async def withdraw(transaction: Transaction, name: str, account: str) -> None:
    for key in _keysFor(name):
        if others := [each for each in await transaction.get(key, []) if each != account]:
            transaction.put(key, others)
        else:
            transaction.delete(key)
