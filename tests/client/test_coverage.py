"""Holds both clients to the server's list of requests."""

import inspect
import json
import subprocess

import msgspec
import pytest

from reynard.client import Client, Room
from reynard.client.features import FeatureRequests
from reynard.features.plugins import installedFeatures, requestsOf
from support.processes import ROOT
from support.programs import requireProgram

# The clients make these by themselves.
KEYS = {
    op: msgspec.structs.fields(kind)
    for op, kind in requestsOf(installedFeatures()).items()
    if op not in ("resume", "ping", "getTime", "viewSeen")
}
FEATURE_OPS = [op for op in KEYS if hasattr(FeatureRequests, op)]
ROOM_OPS = [op for op in FEATURE_OPS if any(key.name == "room" for key in KEYS[op])]

# Calls each method with the numbers from 0, to see which key each argument becomes.
PROBE = """
const { Client, Room } = await import(process.argv[1]);
const sent = {};
const client = { request: async (op, data) => ((sent[op] = data), null) };
for (const [op, count] of Object.entries(JSON.parse(process.argv[2]))) {
  await Client.prototype[op].call(client, ...Array(count).keys());
}
const methods = ({ prototype }) => Object.getOwnPropertyNames(prototype);
console.log(JSON.stringify({ sent, client: methods(Client), room: methods(Room) }));
"""


def required(op):
    return [key.name for key in KEYS[op] if key.required]


@pytest.mark.parametrize("op", sorted(set(KEYS) - {"call"}))
def test_python_has_a_method_that_takes_every_key(op):
    _, *parameters = inspect.signature(getattr(Client, op)).parameters.values()
    assert {each.name for each in parameters} == {key.name for key in KEYS[op]}
    if op in FEATURE_OPS:
        assert [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY] == required(op)
    assert op not in ROOM_OPS or hasattr(Room, op)


def test_javascript_has_a_method_for_every_request_with_the_required_keys_in_order():
    module = (ROOT / "framework/reynard/client/reynard.js").as_uri()
    counts = json.dumps({op: len(required(op)) for op in FEATURE_OPS})
    command = [requireProgram("node"), "--input-type=module", "--eval", PROBE, module, counts]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout)
    assert set(KEYS) - set(found["client"]) == set(ROOM_OPS) - set(found["room"]) == set()
    assert found["sent"] == {op: {key: place for place, key in enumerate(required(op))} for op in FEATURE_OPS}
