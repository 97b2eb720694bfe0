"""What `IStore` promises, as tests."""

import asyncio
import functools
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing
from typing import Any

import pytest
from zope.interface.verify import verifyObject

from ...core.refusal import Refusal
from ...interfaces import Changes, Expiring, IStore
from ...store.keys import MAX_KEY_LENGTH

_ODD_KEYS = ["", "\0", "a", "a\0", "a\0b", "A", "a b", "a%", "a_", "ab", "é", "\ud7ff", "\ud800", "\udfff", "\uffff"]
_ODD_KEYS += ["\ud83e\udd8a", "\U0001f98a", "\U0010ffff", "\U0010ffffz", "'\"\\"]


def _onLoop(test: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Runs an async test without a pytest plugin."""

    @functools.wraps(test)
    def run(self: "StoreContract", **fixtures: Any) -> None:
        self._loop.run_until_complete(test(self, **fixtures))

    return run


async def _keysOf(store: IStore, prefix: str = "", after: str | None = None, limit: int = 1000) -> list[str]:
    return [key for key, _, _ in await store.scan("n", prefix, after, limit)]


class StoreContract:
    """Subclass it as `TestSomething`, with a fixture `newStore` that gives an empty, unopened store on `loop`."""

    @pytest.fixture
    def loop(self) -> Iterator[asyncio.AbstractEventLoop]:
        with closing(asyncio.new_event_loop()) as loop:
            yield loop

    @pytest.fixture
    def store(self, loop: asyncio.AbstractEventLoop, newStore: IStore) -> Iterator[IStore]:
        async def call(method: Callable[[], Awaitable[None]]) -> None:
            await method()

        self._loop = loop
        loop.run_until_complete(call(newStore.open))
        yield newStore
        loop.run_until_complete(call(newStore.close))

    def test_it_provides_the_interface(self, store: Any) -> None:
        assert verifyObject(IStore, store)

    @pytest.mark.parametrize("value", [b"", bytes(range(256)) * 4096], ids=["empty", "large"])
    @_onLoop
    async def test_a_value_comes_back_with_the_version_of_its_commit(self, store: Any, value: bytes) -> None:
        assert await store.read("", "") is None
        version = await store.commit("", {}, {"": value})
        assert version > 0
        assert await store.read("", "") == (value, version)
        assert await store.scan("", "", None, 5) == [("", value, version)]

    @_onLoop
    async def test_namespaces_do_not_mix(self, store: Any) -> None:
        await store.commit("n", {}, {"ak": b"1", "k": b"2"})
        version = await store.commit("na", {"k": 0}, {"k": b"3"})
        await store.commit("n", {}, {"k": None})
        assert await _keysOf(store) == ["ak"]
        assert await store.scan("na", "", None, 5) == [("k", b"3", version)]

    @_onLoop
    async def test_one_stale_version_stops_the_whole_commit(self, store: Any) -> None:
        version = await store.commit("n", {}, {"a": b"1", "b": b"1"})
        for stale in ({"b": 0}, {"b": version + 1}, {"absent": version}, {"b": 2**70}):
            with pytest.raises(Refusal, match="conflict"):
                await store.commit("n", {"a": version, **stale}, {"a": None, "c": b"2"})
        assert await store.scan("n", "", None, 5) == [("a", b"1", version), ("b", b"1", version)]

    @_onLoop
    async def test_queued_commits_apply_in_order_and_conflict_alone(self, store: Any) -> None:
        outcomes: Any = await asyncio.gather(
            store.commit("n", {"k": 0}, {"k": b"first"}),
            store.commit("n", {"k": 0}, {"k": b"second", "lost": b""}),
            store.commit("n", {}, {"k": None}),
            store.commit("n", {"k": 0, "lost": 0}, {"k": b"third"}),
            return_exceptions=True,
        )
        assert outcomes[1].code == "conflict"
        assert outcomes[0] < outcomes[2] < outcomes[3]
        assert await store.scan("n", "", None, 5) == [("k", b"third", outcomes[3])]

    @_onLoop
    async def test_a_read_sees_a_commit_that_nobody_waits_for(self, store: Any) -> None:
        writes = {"k": b"1"}
        store.commit("n", {}, writes).cancel()
        writes["k"] = b"changed too late"
        assert (await store.read("n", "k"))[0] == b"1"

    @_onLoop
    async def test_closing_finishes_commits_and_keeps_the_data(self, store: Any) -> None:
        commit = store.commit("n", {}, {"k": b"1"})
        await store.close()
        assert commit.done()
        with pytest.raises(Refusal, match="storeUnavailable"):
            await store.commit("n", {}, {"k": b"2"})
        await store.open()
        assert await store.read("n", "k") == (b"1", commit.result())

    @_onLoop
    async def test_a_version_is_not_reused_after_a_delete_and_a_restart(self, store: Any) -> None:
        old = await store.commit("n", {}, {"k": b"1"})
        await store.commit("n", {}, {"k": None})
        await store.close()
        await store.open()
        assert await store.commit("n", {"k": 0}, {"k": b"1"}) > old

    @_onLoop
    async def test_any_text_is_a_key_and_sorts_by_code_point(self, store: Any) -> None:
        await store.commit("n", {}, dict.fromkeys(_ODD_KEYS, b""))
        assert await _keysOf(store) == sorted(_ODD_KEYS)
        for key in _ODD_KEYS:
            assert await _keysOf(store, prefix=key) == sorted(each for each in _ODD_KEYS if each.startswith(key))
            assert await _keysOf(store, after=key, limit=3) == sorted(each for each in _ODD_KEYS if each > key)[:3]
            assert await _keysOf(store, "a", key) == sorted(
                each for each in _ODD_KEYS if each > key and each[:1] == "a"
            )

    @_onLoop
    async def test_the_longest_key_fits_and_a_longer_one_is_the_callers_error(self, store: Any) -> None:
        chance = random.Random(1)
        namespace, key = (
            "".join(chr(chance.randrange(0x10000, 0x110000)) for _ in range(MAX_KEY_LENGTH)) for _ in "ab"
        )
        commit = store.commit(namespace, {}, {key: b"1"})
        with pytest.raises(ValueError, match="at most 256"):
            store.commit(namespace, {}, {key + "x": b"1"})
        assert await store.read(namespace, key) == (b"1", await commit)

    @_onLoop
    async def test_random_batches_match_a_dictionary(self, store: Any) -> None:
        chance = random.Random(2)
        keys = [str(number) for number in range(30)]
        model: dict[str, Any] = {}
        for _ in range(20):
            asked = []
            for _ in range(50):
                expected = {key: model.get(key, (b"", 0))[1] for key in chance.sample(keys, chance.randrange(3))}
                writes = {key: chance.choice([None, chance.randbytes(5)]) for key in chance.sample(keys, 2)}
                asked.append((expected, writes, store.commit("n", expected, writes)))
            for expected, writes, commit in asked:
                if all(model.get(key, (b"", 0))[1] == version for key, version in expected.items()):
                    version = await commit
                    model |= {key: (value, version) for key, value in writes.items()}
                    model = {key: entry for key, entry in model.items() if entry[0] is not None}
                else:
                    with pytest.raises(Refusal, match="conflict"):
                        await commit
            assert await asyncio.gather(*(store.read("n", key) for key in keys * 2)) == [*map(model.get, keys * 2)]

    @_onLoop
    async def test_changes_in_other_namespaces_commit_with_the_rest_or_not_at_all(self, store: Any) -> None:
        old = await store.commit("a", {}, {"k": b"old"})
        reserved = await store.commit("a", {}, {})
        later = await store.commit("b", {}, {"k": b"later"})
        writes = {("a", "k"): (b"new", reserved), ("b", "k"): (b"new", reserved)}
        with pytest.raises(Refusal, match="conflict"):
            await store.commit("n", {}, {"room": b"x"}, Changes({("a", "k"): 0}, writes))
        assert (await store.read("n", "room"), await store.read("a", "k")) == (None, (b"old", old))
        version = await store.commit("n", {}, {"room": b"x"}, Changes({("a", "k"): old}, writes))
        assert old < reserved < later < version
        assert [await store.read(space, "k") for space in "ab"] == [(b"new", reserved), (b"new", version)]

    @_onLoop
    async def test_an_expired_key_is_absent_for_every_method(self, store: Any) -> None:
        brief, long = Expiring.after(0.001, b"brief"), Expiring.after(10**10, b"long")
        version = await store.commit("n", {}, {"a": brief, "b": long}, Changes({}, {("n", "also"): (brief, 0)}))
        await asyncio.sleep(0.01)
        assert [await store.read("n", key) for key in ("a", "also", "b")] == [None, None, (b"long", version)]
        assert await store.scan("n", "", None, 1) == [("b", b"long", version)]
        with pytest.raises(Refusal, match="conflict"):
            await store.commit("n", {"a": version}, {"a": b"late"})
        again = await store.commit("n", {"a": 0}, {"a": b"new"})
        assert again > version
        assert await store.read("n", "a") == (b"new", again)

    @_onLoop
    async def test_the_last_write_decides_when_a_key_expires_even_while_the_store_is_closed(self, store: Any) -> None:
        brief, long = Expiring.after(0.05, b""), Expiring.after(3600, b"")
        await store.commit("n", {}, {"kept": brief, "extended": brief, "cut": long, "limited": b"", "left": brief})
        await store.commit("n", {}, {"kept": b"", "extended": long, "cut": brief, "limited": brief})
        await store.close()
        await asyncio.sleep(0.06)
        await store.open()
        assert await _keysOf(store) == ["extended", "kept"]
