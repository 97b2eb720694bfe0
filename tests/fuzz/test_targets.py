import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.mutation import EDITS, ODDITIES
from fuzz.peers import WebSocketPeer
from fuzz.rig import running
from fuzz.targets import TARGETS
from reynard.extension.signatures import Command
from reynard.sessions.registry import SessionBinding

edits = st.tuples(st.sampled_from(EDITS), st.integers(0, 2**20), st.sampled_from(ODDITIES) | st.binary(max_size=4))


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_for_its_seeds_and_their_mutations(name):
    check, seeds = TARGETS[name]
    for seed in seeds:
        check(seed)

    @settings(max_examples=25)
    @given(st.sampled_from(seeds), st.lists(edits, min_size=1, max_size=3))
    def mutated(data, changes):
        for edit, place, filling in changes:
            data = edit(data, place, filling)
        check(data)

    mutated()


def test_an_error_that_the_server_only_logs_is_a_finding(monkeypatch):
    monkeypatch.setattr(Command, "parseForm", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        TARGETS["routeParameters"].check(b"1/ann")


def test_a_session_that_outlives_its_client_is_a_finding(monkeypatch):
    monkeypatch.setattr(SessionBinding, "connectionLost", lambda *arguments, **options: None)
    with pytest.raises(AssertionError, match="outlived"), running() as rig:
        WebSocketPeer(rig).say(b'{"id":1,"op":"login","data":{"zone":"z"}}')


def test_every_target_says_what_must_hold():
    assert [name for name, target in TARGETS.items() if not target.check.__doc__] == []
