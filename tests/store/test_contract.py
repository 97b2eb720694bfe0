"""The built-in stores keep the contract that `reynard.testing` offers to plug-ins."""

import pytest

from reynard import Refusal
from reynard.store.location import makeStore
from reynard.store.memory import MemoryStore
from reynard.testing.contracts import StoreContract


class TestBuiltInStores(StoreContract):
    @pytest.fixture(params=["memory", "sqlite", "postgresql"])
    def newStore(self, request, loop, tmp_path):
        if request.param == "memory":
            return MemoryStore(loop)
        return makeStore(tmp_path if request.param == "sqlite" else request.getfixturevalue("url"), loop)


async def test_a_failing_memory_store_refuses_everything_and_changes_nothing(loop):
    store = MemoryStore(loop)
    await store.open()
    store.isFailing = True
    for operation in (store.commit("n", {}, {"k": b""}), store.read("n", "k"), store.scan("n", "", None, 1)):
        with pytest.raises(Refusal, match="storeUnavailable"):
            await operation
    store.isFailing = False
    assert await store.read("n", "k") is None
