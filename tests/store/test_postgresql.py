"""Failovers, URLs with several hosts, and encodings."""

from urllib.parse import quote

import pytest

from reynard import Refusal
from reynard.store.errors import StoreError
from reynard.store.postgresql import PostgresqlStore
from support.postgres import Postgres


@pytest.mark.parametrize("node", [None, "one"])
async def test_an_sql_ascii_database_keeps_any_key_and_value(postgres, openStore, node):
    postgres.start()
    url = postgres.newDatabase("ENCODING 'SQL_ASCII' TEMPLATE template0")
    store = await openStore(url, node=node)
    version = await store.commit("n", {"Zoë": 0}, {"Zoë": b"\xff\0"})
    await store.close()
    store = await openStore(url)
    assert await store.scan("n", "", None, 5) == [("Zoë", b"\xff\0", version)]
    assert await store.commit("n", {"Zoë": version}, {"Zoë": None}) > version


async def test_the_store_passes_over_a_standby_and_follows_a_failover(openStore):
    with Postgres() as primary, Postgres(primary) as standby:
        hosts = ",".join(f"{quote(str(each.folder), safe='')}:5432" for each in (standby, primary))
        store = await openStore(f"postgresql://reynard@{hosts}/postgres")
        version = await store.commit("n", {}, {"k": b"1"})
        primary.stop("fast")
        with pytest.raises(Refusal, match="unavailable"):
            await store.commit("n", {}, {"k": b"lost"})
        standby.promote()
        assert await store.commit("n", {"k": version}, {"k": b"2"}) > version
        await store.close()


async def test_a_connection_that_has_become_read_only_is_exchanged(url, openStore):
    store = await openStore(url)
    store._database._connection.exec_driver_sql("SET default_transaction_read_only = on")
    version = await store.commit("n", {}, {"k": b"1"})
    assert await store.read("n", "k") == (b"1", version)


@pytest.mark.parametrize(
    ("rest", "host", "port"),
    [
        ("a:1,b:2/games", "a,b", "1,2"),
        ("a,b/games?sslmode=require", "a,b", ","),
        ("[2001:db8::1]:1,b/games", "2001:db8::1,b", "1,"),
        ("a,b/games?port=7", "a,b", "7,7"),
        ("/games?host=a,b&port=7", "a,b", "7,7"),
        ("/games?host=a:1&host=b:2", "a,b", "1,2"),
    ],
)
def test_several_hosts_reach_the_driver(rest, host, port):
    backend = PostgresqlStore.makeBackend(f"postgresql://ada:hunter2,x@{rest}", patience=1)
    given = backend._engine.dialect.create_connect_args(backend._engine.url)[1]
    assert (given["host"], given["port"], given["password"]) == (host, port, "hunter2,x")
    assert "hunter2" not in backend.name and ",b" in backend.name


@pytest.mark.parametrize("rest", ["ada:hunter2,b/games", "ada@a,,b/games", "ada@a:1,b:x/games"])
def test_a_bad_list_of_hosts_is_refused(rest):
    with pytest.raises(StoreError, match="must look like"):
        PostgresqlStore.makeBackend(f"postgresql://{rest}", patience=1)
