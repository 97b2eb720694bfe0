"""Large score boards, made without a commit for each entry."""

from itertools import islice

from msgspec.msgpack import encode

from reynard.features.scores.board import Head
from reynard.features.scores.options import BoardOptions
from reynard.features.scores.ranking import Ranking, StoredRanking, Submission
from reynard.features.scores.tree import Pages


async def nobody(key):
    return ""


async def fillBoard(store, zone, scores):
    """Makes the all-time board `default` from pairs of a key and a score."""
    ranking = Ranking(StoredRanking("filled", None), Pages(None), BoardOptions())
    submissions = (
        Submission(key, f"Player {at}", score, at, "allTime", None) for at, (key, score) in enumerate(scores)
    )
    while batch := list(islice(submissions, 20_000)):
        await ranking.apply(batch, nobody)
    pages = iter(ranking.pages.made.items())
    while writes := {f"filled/{id}": encode(page) for id, page in islice(pages, 1000)}:
        await store.commit(f"{zone}:scorePages", {}, writes)
    await store.commit(f"{zone}:scores", {}, {"head/default": encode(Head(rankings={"allTime": ranking.stored}))})
