import asyncio

import attrs
import pytest

from reynard import Refusal
from reynard.store.keyvalue import KeyValueStore
from reynard.store.memory import MemoryStore


@attrs.define
class Score:
    points: int


@pytest.fixture
def backend(loop):
    backend = MemoryStore(loop)
    loop.run_until_complete(backend.open())
    return backend


@pytest.fixture
def store(backend):
    return KeyValueStore(backend, "game", 100)


async def increment(transaction):
    transaction.put("count", await transaction.get("count", 0) + 1)
    return await transaction.get("count")


async def test_a_value_is_plain_data_unless_a_type_is_given(store):
    version = await store.put("ada", Score(3))
    assert await store.get("ada") == {"points": 3}
    assert await store.read("ada", type=Score) == (Score(3), version)
    with pytest.raises(TypeError, match="'ada' does not fit"):
        await store.get("ada", type=int)


async def test_the_default_is_only_for_an_absent_key(store):
    await store.put("none", None)
    assert await store.get("none", 5) is None
    assert await store.read("absent", 5) == (5, 0)


async def test_a_version_makes_put_and_delete_conditional(store):
    first = await store.put("k", 1, version=0)
    second = await store.put("k", 2, version=first)
    for stale in (store.put("k", 3, version=0), store.put("k", 3, version=first), store.delete("k", version=first)):
        with pytest.raises(Refusal, match="conflict"):
            await stale
    await store.delete("k", version=second)
    assert await store.get("k") is None


async def test_a_list_comes_in_pages(store):
    versions = {key: await store.put(key, Score(1)) for key in ("s/c", "s/a", "t", "s/b")}
    page = await store.list("s/", limit=2, type=Score)
    assert page == [(key, Score(1), versions[key]) for key in ("s/a", "s/b")]
    assert [entry.key for entry in await store.list("s/", after=page[-1].key)] == ["s/c"]


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda store: store.put("k", object()), TypeError, "not plain data"),
        (lambda store: store.put("k", "x" * 100), ValueError, "maxStoredBytes is 100"),
        (lambda store: store.put("k", 1, version="1"), TypeError, "version must be an int"),
        (lambda store: store.put(7, 1), TypeError, "must be a str"),
        (lambda store: store.get("k" * 257), ValueError, "at most 256"),
        (lambda store: store.list(limit=1001), ValueError, "from 1 to 1000"),
        (lambda store: store.list(limit=0), ValueError, "from 1 to 1000"),
        (lambda store: store.transaction(increment, attempts=0), ValueError, "at least 1"),
    ],
)
async def test_an_authors_mistake_is_named(store, mistake, error, words):
    with pytest.raises(error, match=words):
        await mistake(store)
    assert await store.list() == []


async def test_competing_transactions_are_retried_until_each_counts(store):
    assert sorted(await asyncio.gather(*(store.transaction(increment) for _ in range(10)))) == list(range(1, 11))


async def test_a_transaction_that_keeps_losing_is_refused_and_writes_nothing(store):
    seen = []

    async def work(transaction):
        seen.append(await transaction.get("k", 0))
        await store.put("k", len(seen))
        assert await transaction.get("k", 0) == seen[-1]
        transaction.put("other", 1)

    with pytest.raises(Refusal, match="conflict"):
        await store.transaction(work, attempts=3)
    assert seen == [0, 1, 2]
    assert await store.get("other") is None


async def test_a_transaction_that_only_reads_gives_values_that_held_together(store):
    async def work(transaction):
        first = await transaction.get("count", 0)
        if not first:
            await store.put("count", 1)
            await store.put("copy", 1)
        return first, await transaction.get("copy", 0)

    assert await store.transaction(work) == (1, 1)


async def test_a_transaction_that_raises_writes_nothing_and_is_over(store):
    await store.put("k", 1)
    runs = []

    async def work(transaction):
        runs.append(transaction)
        transaction.delete("k")
        assert await transaction.get("k", "gone") == "gone"
        raise Refusal("conflict", "The author's own.")

    with pytest.raises(Refusal, match="author's own"):
        await store.transaction(work)
    assert await store.get("k") == 1
    [transaction] = runs
    with pytest.raises(RuntimeError, match="is over"):
        transaction.put("k", 2)


async def test_an_unavailable_store_is_not_retried(store, backend):
    runs = []

    async def work(transaction):
        runs.append(transaction.put("k", 1))

    backend.isFailing = True
    with pytest.raises(Refusal, match="storeUnavailable"):
        await store.transaction(work)
    assert len(runs) == 1


async def test_a_transaction_has_a_bounded_number_of_keys(store):
    async def work(transaction):
        for number in range(1001):
            transaction.put(str(number), 1)

    with pytest.raises(ValueError, match="at most 1000 keys"):
        await store.transaction(work)
