"""State sync: the server's diff, and the Python client's applier."""

import json

import msgspec

from reynard.client.patches import applyPatch
from reynard.core.data.values import checkInbound
from reynard.core.refusal import Refusal
from reynard.sync.diff import Memo, diff

from ..target import SEPARATOR, script, target


def _documents(data):
    try:
        documents = [msgspec.json.decode(part) for part in data.split(SEPARATOR)]
        checkInbound(documents, 32)
    except (ValueError, RecursionError, Refusal):
        return []
    return documents


def _spelt(document):
    """Unlike `==`, tells 1 from 1.0 and True."""
    return json.dumps(document, sort_keys=True)


@target(
    script('{"a":[1,2,3],"b/~":{"c":1},"":0}', '{"a":[1,9,2,3],"b/~":{"c":true},"d":null}', '{"a":[3]}', "7"),
    script("[1,2,3,4,5,6]", "[2,3,4,5,6,7]", "[[2],3,{},7]", "[[2,2],3,3,{},7]"),
)
def viewDiff(data):
    """The patch between two views turns the first into the second."""
    views, memo = _documents(data), Memo()
    for old in views[:4]:
        for new in views[:4]:
            patch = diff(msgspec.msgpack.encode(old), msgspec.msgpack.encode(new), memo)
            assert _spelt(applyPatch(old, patch)) == _spelt(new)


@target(
    script('{"a":[1,{"b~/":2}]}', '{"op":"add","path":"/a/-","value":[]}', '{"op":"remove","path":"/a/1/b~0~1"}'),
    script("[1]", '{"op":"replace","path":"","value":{"a":1}}', '{"op":"replace","path":"/a","value":2}'),
)
def patchApplier(data):
    """A new document or `ValueError`, and neither argument changes. What is taken is a whole operation."""
    if not (documents := _documents(data)):
        return
    before, (document, *operations) = _spelt(documents), documents
    try:
        patched = applyPatch(document, operations)
    except ValueError:
        pass
    else:
        for operation in operations:
            assert operation["op"] == "remove" or (operation["op"] in ("add", "replace") and "value" in operation)
            document = applyPatch(document, [operation])
        assert _spelt(patched) == _spelt(document)
    assert _spelt(documents) == before
