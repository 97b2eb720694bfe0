"""A store that several nodes share."""

import asyncio
import contextlib
import signal
import sqlite3
import subprocess
import sys

import psycopg
import pytest

from reynard import Refusal
from reynard.store.backups import backUp, restoreFrom
from reynard.store.errors import StoreError
from reynard.store.keys import NODES
from reynard.store.nodes import BLOCK

# It stops itself in mid-transaction, just before the first statement that begins with the given word.
PAUSING = """
import asyncio, signal, sys
from sqlalchemy import Engine, event
from reynard.store.location import makeStore

async def main(url, word):
    store = makeStore(url, asyncio.get_running_loop(), "paused", patience=1)
    await store.open()
    words = [word]

    @event.listens_for(Engine, "before_cursor_execute")
    def pause(connection, cursor, statement, *rest):
        if words and statement.startswith(words[0]):
            print(words.pop(), flush=True)
            signal.raise_signal(signal.SIGSTOP)

    [outcome] = await asyncio.gather(store.commit("n", {}, {"paused": b""}), return_exceptions=True)
    print(getattr(outcome, "message", "Saved."), store.isEvicted)

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture
def openNodes(openStore):
    async def start(location, names, **options):
        return await asyncio.gather(*(openStore(location, node=name, **options) for name in names))

    return start


async def assertEvicted(node):
    for commit in (lambda: node.commitOwn("n", {"late": b""}), lambda: node.commit("n", {}, {"late": b""})):
        with pytest.raises(Refusal, match=r"storeUnavailable: The store is unavailable\.$"):
            await commit()
        assert node.isEvicted
    assert await node.read("n", "late") is None


async def test_nodes_open_an_empty_store_at_the_same_moment(location, openNodes):
    nodes = await openNodes(location, "abcdef")
    assert sorted(await nodes[0].roll()) == list("abcdef")


async def test_an_id_on_the_roll_is_refused(location, openStore):
    await openStore(location, node="a")
    with pytest.raises(StoreError, match="has a node a already"):
        await openStore(location, node="a")


async def test_nodes_and_a_single_server_exclude_each_other(location, openStore, openNodes):
    for node in await openNodes(location, "ab"):
        with pytest.raises(StoreError, match="by the nodes of a cluster"):
            await openStore(location, patience=0.1)
        version = await node.commitOwn("n", {"k": b""})
        await node.close()
    single = await openStore(location)
    with pytest.raises(StoreError, match="a server that is no node"):
        await openStore(location, node="c", patience=0.1)
    assert await single.scan(NODES, "", None, 10) == []
    assert version < await single.commit("n", {}, {"k": b""}) < 2**53


async def test_a_backup_is_made_beside_nodes_but_not_restored(tmp_path, openStore):
    node = await openStore(tmp_path / "data", node="a")
    backUp(tmp_path / "data", tmp_path / "copy")
    with pytest.raises(StoreError, match="Stop it first"):
        restoreFrom(tmp_path / "data", tmp_path / "copy")
    await node.close()
    restoreFrom(tmp_path / "data", tmp_path / "copy")
    later = await openStore(tmp_path / "data", node="b")
    assert await later.evict("a", (await later.roll())["a"])


@pytest.mark.parametrize(("cutOff", "successor"), [(None, "a"), ("a", None)])
async def test_whoever_was_cut_off_while_the_other_kind_ran_never_writes_again(url, openStore, cutOff, successor):
    old = await openStore(url, node=cutOff)
    with psycopg.connect(url) as connection:
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    await (await openStore(url, node=successor)).close()
    with pytest.raises(Refusal, match="storeUnavailable"):
        await old.commit("n", {}, {"k": b""})
    assert old.isEvicted == (cutOff is not None)


async def test_racing_nodes_lose_no_update_and_its_versions_rise(location, openNodes):
    versions = {}

    async def count(node):
        for _ in range(20):
            value, version = await node.read("n", "k") or (b"", 0)
            with contextlib.suppress(Refusal):
                versions[await node.commit("n", {"k": version}, {"k": value + b"."})] = len(value)

    await asyncio.gather(*map(count, await openNodes(location, "abc")))
    assert len(versions) >= 20
    assert [versions[version] for version in sorted(versions)] == list(range(len(versions)))


async def test_no_version_is_given_twice_when_blocks_run_out(location, openNodes):
    a, b = await openNodes(location, "ab")
    versions = []
    for node in (a, b, a, b):
        versions += await asyncio.gather(*(node.commitOwn("n", {}) for _ in range(BLOCK // 2 + 1)))
    assert len(set(versions)) == len(versions)


async def test_own_commits_keep_their_order_among_the_others(location, openStore):
    node = await openStore(location, node="a")
    versions = await asyncio.gather(
        node.commitOwn("n", {"k": b"1"}), node.commit("n", {}, {"k": b"2"}), node.commitOwn("n", {"k": b"3"})
    )
    assert versions == sorted(versions)
    assert await node.read("n", "k") == (b"3", versions[2])


async def test_own_commits_do_not_wait_for_the_shared_lock(url, openStore):
    node = await openStore(url, node="a", patience=0.5)
    with psycopg.connect(url) as connection:
        connection.execute("SELECT * FROM reynard_state FOR UPDATE")
        with pytest.raises(Refusal, match="storeUnavailable"):
            await node.commit("n", {}, {"k": b"1"})
        version = await node.commitOwn("n", {"k": b"2"})
    assert await node.read("n", "k") == (b"2", version)


async def test_only_a_node_that_has_been_silent_is_evicted(location, openNodes):
    a, b = await openNodes(location, "ab")
    seen = (await a.roll())["b"]
    await b.commitOwn("n", {})
    assert not await a.evict("b", seen)
    assert await a.evict("b", (await a.roll())["b"])
    assert not await a.evict("b", None)
    await assertEvicted(b)
    assert list(await a.roll()) == ["a"]
    assert await a.evict("a", None)
    await assertEvicted(a)


async def test_an_eviction_comes_after_every_commit_that_was_acknowledged(location, openNodes):
    a, b = await openNodes(location, "ab")
    acknowledged = [await b.commitOwn("n", {"k": b""})]

    async def write():
        with contextlib.suppress(Refusal):
            while True:
                acknowledged.append(await b.commitOwn("n", {"k": b""}))

    async def evict():
        assert await a.evict("b", None)
        return await a.read("n", "k")

    assert (await asyncio.gather(write(), evict()))[1] == (b"", acknowledged[-1])


async def test_of_two_nodes_that_evict_each_other_one_stays(location, openNodes):
    a, b = await openNodes(location, "ab")
    outcomes = await asyncio.gather(a.evict("b", None), b.evict("a", None), return_exceptions=True)
    assert [outcome is True for outcome in outcomes] == [b.isEvicted, a.isEvicted]
    assert list(await a.roll()) == ["b" if a.isEvicted else "a"]


@pytest.mark.parametrize(("fault", "isSaved"), [("answerLost", True), ("requestLost", False)])
async def test_a_node_finds_out_what_became_of_a_broken_commit(link, url, openStore, fault, isSaved):
    node, other = await openStore(link.url, node="a"), await openStore(url, node="b")
    link.fault = fault
    [outcome] = await asyncio.gather(node.commit("n", {}, {"k": b""}), return_exceptions=True)
    assert await other.read("n", "k") == ((b"", outcome) if isSaved else None)
    assert isSaved or outcome.message == "The store is unavailable."
    # A block of versions that was rolled back goes to the other node.
    others = await asyncio.gather(*(other.commit("n", {}, {}) for _ in range(3)))
    assert await node.commitOwn("n", {}) not in others


@pytest.mark.parametrize(
    ("word", "isEvicted", "report"),
    [
        ("INSERT", False, "Saved."),
        ("COMMIT", False, "The store is unavailable."),
        ("COMMIT", True, "The store is unavailable, and the change may or may not have been saved."),
    ],
)
async def test_a_paused_node_holds_nobody_up_and_reports_truthfully(url, openStore, word, isEvicted, report):
    other = await openStore(url, node="other")
    with subprocess.Popen([sys.executable, "-c", PAUSING, url, word], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == f"{word}\n"
            await other.commit("n", {}, {"k": b""})
            assert not isEvicted or await other.evict("paused", None)
            child.send_signal(signal.SIGCONT)
            assert child.stdout.readline() == f"{report} {isEvicted}\n"
        finally:
            child.kill()
    assert (await other.read("n", "paused") is not None) == (report == "Saved.")


async def test_a_node_that_stands_still_within_a_statement_can_be_evicted(link, url, openStore):
    stuck, other = await openStore(link.url, node="a"), await openStore(url, node="b", patience=0.5)
    link.fault = "halfSent"
    commit = stuck.commit("n", {}, {"k": bytes(50_000)})
    await link.isStuck.wait()
    # The first try may find the transaction too young to be ended.
    with contextlib.suppress(Refusal):
        await other.evict("a", None)
    await other.evict("a", None)
    with pytest.raises(Refusal, match="storeUnavailable"):
        await commit
    assert stuck.isEvicted


async def test_a_node_waits_only_so_long_for_sqlites_lock(tmp_path, openStore):
    node = await openStore(tmp_path, node="a", patience=0.2)
    with contextlib.closing(sqlite3.connect(tmp_path / "store.sqlite")) as rival:
        rival.execute("BEGIN IMMEDIATE")
        with pytest.raises(Refusal, match="storeUnavailable"):
            await node.commitOwn("n", {"k": b"1"})
    assert await node.commit("n", {"k": 0}, {"k": b"2"})
