"""Score boards on each kind of store, below the requests and the API."""

import asyncio
import itertools
import random

import pytest

from reynard.features.scores import board as boardModule
from reynard.features.scores import tree
from reynard.features.scores.board import Board
from reynard.features.scores.options import BoardOptions
from reynard.features.scores.ranking import Submission
from reynard.store.memory import MemoryStore
from support.scoreboards import fillBoard, nobody

stamps = itertools.count(10**15)


class Node:
    def __init__(self, store, **options):
        self.store, self.options = store, BoardOptions(**options)
        self.board = Board(store, "zone", "default", nobody, lambda name: None)

    def submit(self, key, score, day=None):
        period = "allTime" if day is None else str(day)
        return self.board.submit(Submission(key, key.upper(), score, next(stamps), period, day), self.store)

    async def read(self, query, period="allTime"):
        await self.board.emptyInbox(self.options, lambda: next(stamps))
        return await self.board.read(self.options, period, [], query)

    def top(self, start=0, limit=1000, period="allTime"):
        return self.read(lambda ranking: ranking.top(start, limit), period)


@pytest.fixture
def memory(loop):
    store = MemoryStore(loop)
    loop.run_until_complete(store.open())
    return store


@pytest.fixture
def smallPages(monkeypatch):
    monkeypatch.setattr(tree, "PAGE_SIZE", 4)


def pagesIn(memory):
    return sum(namespace == "zone:scorePages" for namespace, _ in memory.contents())


@pytest.mark.parametrize("wins", ["higher", "lower"])
@pytest.mark.parametrize("combine", ["best", "latest", "sum"])
async def test_a_board_agrees_with_a_sorted_list(memory, smallPages, combine, wins):
    chance, node, sign = (
        random.Random(combine + wins),
        Node(memory, combine=combine, wins=wins),
        -(wins == "higher") or 1,
    )
    merge = {"best": max if sign < 0 else min, "latest": lambda old, new: new, "sum": lambda old, new: old + new}[
        combine
    ]
    # In the order in which the scores were reached.
    scores = {}
    for step in range(40):
        for _ in range(chance.choice([1, 3, 30])):
            key, score = f"p{chance.randrange(90)}", chance.choice([0, 0, 1, -2, 0.5, chance.randrange(30)])
            if chance.random() < (0.1 if step < 25 else 0.9):
                scores.pop(key, None)
                score = None
            elif (new := merge(scores[key], score) if key in scores else score) != scores.get(key):
                scores.pop(key, None)
                scores[key] = new
            await node.submit(key, score)
        expected = [
            {"rank": 1 + sum(sign * s < sign * score for s in scores.values()), "key": key, "name": key.upper()}
            | {"score": score}
            for key, score in sorted(scores.items(), key=lambda item: sign * item[1])
        ]
        keys, start, limit = [f"p{n}" for n in chance.sample(range(90), 9)], chance.randrange(70), chance.randint(1, 9)
        top, page, among, around = await node.read(
            lambda ranking, keys=keys, start=start, limit=limit: asyncio.gather(
                ranking.top(0, 100),
                ranking.top(start, limit),
                ranking.among(keys, 1, 5),
                ranking.around(keys[0], limit),
            )
        )
        assert (top, page) == (expected, expected[start : start + limit])
        assert among == [entry for entry in expected if entry["key"] in keys][1:6]
        if keys[0] in scores:
            place = [entry["key"] for entry in expected].index(keys[0])
            windows = [expected[at : at + limit] for at in range(max(len(expected) - limit, 0) + 1)]
            assert around == min(enumerate(windows), key=lambda each: abs(each[0] + limit // 2 - place))[1]
        else:
            assert around == []


class Counting:
    """Counts the rows that a store gives."""

    def __init__(self, store):
        self.rows = 0
        self.commit, self._store = store.commit, store

    async def read(self, *place):
        self.rows += 1
        return await self._store.read(*place)

    async def scan(self, *where):
        self.rows += len(rows := await self._store.scan(*where))
        return rows


@pytest.mark.parametrize("distinct", [2, 10**9], ids=["tied", "spread"])
async def test_a_rank_and_a_submission_read_a_few_rows_of_a_large_board(memory, distinct):
    chance = random.Random(1)
    scores = {f"p{n}": chance.randrange(distinct) for n in range(10_000)}
    await fillBoard(memory, "zone", scores.items())
    node = Node(store := Counting(memory))
    for key in ("p0", "p5000", "p9999"):
        store.rows = 0
        [entry] = await node.read(lambda ranking, key=key: ranking.among([key], 0, 1))
        assert entry["rank"] == 1 + sum(score > scores[key] for score in scores.values())
        # The head, and three levels of each tree.
        assert store.rows == 7
    store.rows = 0
    await node.submit("p7", 10**10)
    await node.board.emptyInbox(node.options, lambda: next(stamps))
    assert store.rows <= 11


async def test_nodes_that_submit_and_read_at_once_count_each_score_once(location, openStore, smallPages, monkeypatch):
    monkeypatch.setattr(boardModule, "BATCH_SIZE", 5)
    nodes = [Node(await openStore(location, node=name), combine="sum") for name in "abc"]

    async def play(node, key):
        for count in range(1, 6):
            await asyncio.gather(node.submit(key, 1), node.submit("shared", 1))
            assert {entry["key"]: entry["score"] for entry in await node.top()}[key] == count

    await asyncio.gather(*[play(nodes[n % 3], f"p{n}") for n in range(9)])
    assert [(entry["rank"], entry["score"]) for entry in await nodes[0].top()] == [(1, 45)] + [(2, 5)] * 9
    assert await nodes[0].store.scan("zone:scoreInbox", "", None, 1) == []


async def test_a_read_that_is_overtaken_by_many_commits_starts_again(memory):
    reader, writer, runs = Node(memory), Node(memory), []

    async def slowly(ranking):
        runs.append(ranking)
        for score in range(2, 30) if len(runs) == 1 else ():
            await writer.submit("ada", score)
            await writer.top()
        return await ranking.top(0, 1)

    await writer.submit("ada", 1)
    assert ((await reader.read(slowly))[0]["score"], len(runs)) == (29, 2)


async def test_old_periods_and_replaced_pages_are_deleted(memory, smallPages):
    node, sizes = Node(memory, period="daily", pastPeriods=2), []
    for day in range(12):
        for number in range(18):
            await node.submit(f"p{number}", number, day)
            await node.top(limit=1)
        sizes.append(pagesIn(memory))
    assert sizes[-1] == sizes[4]
    assert [len(await node.top(period=str(day))) for day in range(8, 12)] == [0, 18, 18, 18]


async def test_a_full_board_drops_its_worst(memory):
    node = Node(memory, maxEntries=3, wins="lower")
    for key, score in zip("abcde", [5, 1, 9, 2, 5], strict=True):
        await node.submit(key, score)
    assert [entry["key"] for entry in await node.top()] == ["b", "d", "a"]
    assert await node.read(lambda ranking: ranking.among("ce", 0, 9)) == []


async def test_a_long_inbox_is_emptied_before_a_read(memory):
    node = Node(memory, combine="sum")
    await asyncio.gather(*[node.submit("ada", 1) for _ in range(1250)])
    reading, wasBehind = asyncio.ensure_future(node.top()), False
    while not reading.done():
        wasBehind |= node.board.isBehind
        await asyncio.sleep(0)
    assert (reading.result()[0]["score"], wasBehind, node.board.isBehind) == (1250, True, False)
