"""Which settings of Redis a node accepts."""

import asyncio
from contextlib import nullcontext

import pytest

from reynard.cluster.directory.redis import RedisDirectory
from reynard.config.cluster import ClusterOptions
from reynard.store.errors import StoreError
from support.programs import requireProgram
from support.redis import RedisServer


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path, requireProgram("redis-server")) as server:
        yield server


async def beat(url):
    directory = RedisDirectory(ClusterOptions(redis=url), "node")
    try:
        await directory.beat(b"", 0, mayEnrol=False)
    finally:
        await directory.close()


@pytest.mark.parametrize(
    ("memory", "policy", "isRefused"),
    [("1gb", "allkeys-lru", True), ("0", "allkeys-lru", False), ("1gb", "volatile-lru", False)],
)
def test_a_redis_that_would_evict_entries_is_refused(redis, memory, policy, isRefused):
    redis.client.config_set("maxmemory", memory)
    redis.client.config_set("maxmemory-policy", policy)
    with pytest.raises(StoreError, match=r"allkeys-lru.*noeviction") if isRefused else nullcontext():
        asyncio.run(beat(redis.url))


def test_a_redis_that_does_not_tell_is_used(redis, caplog):
    redis.client.execute_command("ACL", "SETUSER", "default", "-info")
    asyncio.run(beat(redis.url))
    assert "does not say whether it evicts" in caplog.text
