import attrs
import pytest

from reynard import Entities, RoomExtension, command
from reynard.sync import viewchecks


@attrs.define
class Blob:
    owner: str = ""
    x: float = 0  # An int, which comes back from its encoding as a float.
    isMine: bool = False


@attrs.define
class World:
    blobs: dict[str, Blob] = attrs.Factory(lambda: {"a": Blob(), "b": Blob()})


def game(tickRate, hasEntities=True):
    class Marking(RoomExtension[World]):
        @command
        def claim(self, user):
            self.state.blobs["b"].owner = user.key

        def tick(self, dt):
            pass

        def view(self, user):
            for blob in self.state.blobs.values():
                blob.isMine = blob.owner == user.key
            return {"blobs": Entities(self.state.blobs, ["isMine"]) if hasEntities else self.state.blobs}

    Marking.tickRate = tickRate
    return Marking


def complaintsOf(server):
    return {str(error).split(". ")[0] for error in server.takeErrors()}


@pytest.mark.parametrize("tickRate", [None, 10])
@pytest.mark.parametrize("hasEntities", [False, True])
def test_the_kit_names_the_field_although_the_next_call_undoes_the_change(reynardServer, tickRate, hasEntities):
    server = reynardServer(game(tickRate, hasEntities))
    _, owner, _ = [server.join() for _ in range(3)]
    server.advance(0.2)
    assert not server.takeErrors()
    owner.call("claim")
    server.advance(0.2)
    assert not server.extension().state.blobs["b"].isMine
    assert complaintsOf(server) == {"view changed self.state.blobs['b'].isMine"}


def test_the_kit_names_a_dict_that_has_gained_a_key(reynardServer):
    class Filling(RoomExtension[World]):
        def view(self, user):
            return self.state.blobs.setdefault(user.key, Blob())

    server = reynardServer(Filling)
    server.join()
    assert complaintsOf(server) == {"view changed self.state.blobs"}


def test_the_kit_names_the_field_of_an_item_that_is_kept_outside_the_state(reynardServer):
    blobs = {"a": Blob()}

    class Reusing(game(10)):
        def view(self, user):
            blobs["a"].owner = user.key
            return Entities(blobs, ["x", "owner"])

    server = reynardServer(Reusing)
    server.join(), server.join()
    server.tick()
    assert complaintsOf(server) == {"view changed owner of the entity 'a'"}


def test_a_real_server_logs_it_after_checking_a_few_calls(reynardServer, caplog, monkeypatch):
    encoded, encode = [], viewchecks.encode
    monkeypatch.setattr(viewchecks, "encode", lambda state: encoded.append(state) or encode(state))
    server = reynardServer(game(10))
    server.inspector.watchesTurns = False
    *_, owner, _ = [server.join() for _ in range(4)]
    owner.call("claim")
    server.tick(120)
    assert complaintsOf(server) == {"view changed self.state.blobs['b'].isMine"}
    assert "view of Marking in zone 'test', room 'Room' failed" in caplog.text
    assert len(encoded) == 2 * 4
