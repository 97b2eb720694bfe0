"""Large score boards, made without a commit for each entry."""

from itertools import islice

from msgspec.msgpack import encode

from reynard.features.scores.board import Head
from reynard.features.scores.ranking import StoredRanking
from reynard.features.scores.tree import Pages, Tree


async def nobody(key):
    return ""


async def fillBoard(store, zone, scores):
    """Makes the all-time board `default` from pairs of a key and a score."""
    records = {key: [score, -at, f"Player {at}"] for at, (key, score) in enumerate(scores)}
    byKey, byScore = Tree(pages := Pages(None), None), Tree(pages, None)
    await byKey.update(records)
    await byScore.update({(score, tieBreak, key): name for key, (score, tieBreak, name) in records.items()})
    made = iter(pages.made.items())
    while writes := {f"filled/{id}": encode(page) for id, page in islice(made, 1000)}:
        await store.commit(f"{zone}:scorePages", {}, writes)
    head = Head(rankings={"allTime": StoredRanking("filled", None, byKey.root, byScore.root)})
    await store.commit(f"{zone}:scores", {}, {"head/default": encode(head)})
