"""What a type checker makes of the store's results."""

from pathlib import Path

from mypy import api

PROGRAM = """
from typing import Any, assert_type
from reynard.store.keyvalue import KeyValueStore, Transaction

class Score: ...

async def use(store: KeyValueStore, transaction: Transaction) -> None:
    assert_type(await store.get("k", type=Score), Score | None)
    assert_type(await store.get("k", Score(), type=Score), Score)
    assert_type(await store.get("k", 0, int), int)
    assert_type(await store.get("k", [], type=list[int]), list[int])
    assert_type(await store.get("k", "none", type=Score), Score | str)
    assert_type(await store.get("k"), Any)
    assert_type(await store.get("k", type=int | str), Any)
    assert_type(await store.read("k", type=Score), tuple[Score | None, int])
    assert_type((await store.list(type=Score))[0].value, Score)
    assert_type((await store.list())[0].value, Any)
    assert_type(await transaction.get("k", type=Score), Score | None)
    assert_type(await transaction.get("k", 0, type=int), int)
"""


def test_a_result_has_the_type_that_was_asked_for(tmp_path):
    module = Path(__file__).parents[2] / "framework/reynard/store/keyvalue.py"
    # That one module alone, which is several times quicker than the package.
    options = ["--follow-imports=skip", "--no-site-packages", "--ignore-missing-imports", "--config-file="]
    (program := tmp_path / "program.py").write_text(PROGRAM)
    report, _, status = api.run([*options, f"--cache-dir={tmp_path}", str(module), str(program)])
    assert status == 0, report
