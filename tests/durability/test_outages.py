"""While the store fails, nobody hears of anything that a crash could take back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, command
from reynard.testing import MemoryServer
from support.checks import outline, refused
from support.ledger import Diary, Ledger, config, records


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


def test_a_move_is_refused_while_the_store_fails(server):
    ada = server.join()
    ada.call("write", line="one")
    server.store.isFailing = True
    with refused("storeUnavailable"):
        ada.call("write", line="lost")
    assert ada.call("read") == ada.state == ada.messages("noted") == ["one"]
    server.store.isFailing = False
    ada.call("write", line="two")
    server.restart(crash=True)
    assert server.extension().state.lines == ["one", "two"]


def test_a_timers_change_stays_unseen_until_the_store_takes_it(server):
    ada = server.join()
    ada.call("remind", seconds=1, repeat=True)
    ada.clear()
    server.store.isFailing = True
    server.advance(20)
    assert ada.received == []
    for request in (lambda: ada.call("read"), server.join):
        with refused("storeUnavailable"):
            request()
    server.store.isFailing = False
    server.runUntil(lambda: ada.messages("noted"))
    server.advance(3.5)
    assert ada.state == ada.messages("noted") == ["ring"] * 5


def test_the_move_that_ends_a_room_is_answered_once_the_room_has_gone_from_the_store(server):
    ada = server.login()
    ada.call("open", name="Table", options={})
    server.store.isFailing = True
    last = ada.send("call", cmd="finish")
    server.advance(60)
    assert not last.isAnswered
    server.store.isFailing = False
    last.result()
    server.restart(crash=True)
    assert server.zone().findRoom("Table") is None
    assert list(records(server)) == ["configured/room"]


def test_a_periodic_room_plays_on_while_the_store_fails_and_then_catches_up(reynardServer):
    server = reynardServer(config(Diary))
    ada = server.join()
    server.store.isFailing = True
    ada.call("write", line="one")
    server.advance(60)
    server.store.isFailing = False
    server.advance(6)
    server.restart(crash=True)
    assert server.extension().state.lines == ["one"]


class Auction(Ledger):
    @command
    def bid(self, user):
        raise Refusal("tooLate", f"It ended with {self.state.lines}.")

    @command
    def payOut(self, user):
        self.api.broadcast("paid", 100)
        self.finish(user)


def test_a_refusal_does_not_give_away_an_unsaved_change(reynardServer):
    server = reynardServer(config(Auction))
    ada = server.join()
    ada.call("remind", seconds=5)
    server.store.isFailing = True
    server.advance(6)
    with refused("storeUnavailable"):
        ada.call("bid")
    server.store.isFailing = False
    server.advance(2)
    with refused("tooLate"):
        ada.call("bid")


def test_a_last_move_that_a_crash_took_back_pays_only_when_it_is_made_again(server):
    ada = server.login()
    server.extension("lobby").api.createRoom("Sale", extension=Auction)
    ada.joinRoom("Sale")
    server.store.isFailing = True
    ada.send("call", cmd="payOut")
    server.advance(5)
    server.restart(crash=True)
    ada.resume()
    assert ada.messages("paid") == []
    ada.call("payOut")
    assert ada.messages("paid") == [100]


class TestSeats:
    @pytest.fixture(params=["Room", "Table"], ids=["in a saved room", "in a new room"])
    def joiner(self, request, server):
        """Has taken a seat during an outage."""
        ada = server.login("Ada")
        ada.clear()
        server.store.isFailing = True
        if request.param == "Room":
            server.extension("lobby").api.joinRoom(server.zone().findUser("Ada"), server.zone().findRoom("Room"))
        else:
            ada.send("call", {"name": "Table", "options": {}}, cmd="open")
        server.advance(5)
        return ada, request.param

    def test_an_unsaved_seat_is_unheard_of_and_goes_with_a_crash(self, server, joiner):
        ada, _ = joiner
        server.restart(crash=True)
        assert ada.received == []
        assert [(room.name, room.users) for room in server.zone().rooms] == [("Room", ()), ("Porch", ())]

    def test_a_seat_is_announced_once_the_store_works_again(self, server, joiner):
        ada, name = joiner
        server.store.isFailing = False
        server.advance(5)
        assert sorted(outline(ada)) == ["ok"] * (name == "Table") + ["roomJoined", "state"]
        assert [room["name"] for room in ada.events("roomJoined")] == [name]
        server.restart(crash=True)
        assert ada.resume()["rooms"] == [server.zone().findRoom(name).id]
        assert server.extension(name).state.heard == ["created", "join Ada", "away Ada"]

    def test_a_long_outage_leaves_nobody_without_answers_and_costs_no_seat(self, server, joiner):
        ada, name = joiner
        server.advance(5)
        assert [room["name"] for room in ada.events("roomJoined")] == [name]
        assert [each["error"]["code"] for each in ada.received if "error" in each] == ["storeUnavailable"]
        assert "state" not in outline(ada)
        with refused("storeUnavailable"):
            ada.call("read")
        server.store.isFailing = False
        server.advance(2)
        ada.call("write", line="one")
        assert ada.state == ["one"]
        assert server.extension(name).state.heard == ["created", "join Ada"]


def test_a_join_is_refused_while_the_store_fails_and_changes_nothing(server):
    ada = server.login("Ada")
    ada.joinRoom("Porch")
    server.store.isFailing = True
    for request in (lambda: ada.joinRoom("Room"), lambda: ada.send("joinMe").result()):
        with refused("storeUnavailable"):
            request()
    assert [room.name for room in server.zone().findUser("Ada").rooms] == ["Porch"]
    server.store.isFailing = False
    ada.joinRoom("Room")
    assert server.extension().state.heard == ["created", "join Ada"]


def test_two_who_ask_for_the_last_place_at_once_both_get_a_room(reynardServer):
    room = {"autoJoin": True, "maxUsers": 1, "extension": {"use": Ledger}}
    server = reynardServer({"zones": {"test": {"rooms": {"One": room, "Two": room}}}})
    clients = [server.login() for _ in range(3)]
    first, second, third = [client.send("joinMe") for client in clients]
    first.result(), second.result()
    with refused("roomFull"):
        third.result()
    assert [len(room.users) for room in server.zone().rooms] == [1, 1]


class Herald(RoomExtension):
    durable = True

    def start(self):
        self.api.sendResponse("news", "start", self.zone.findUser("Ada"))

    def created(self):
        self.api.sendResponse("news", "created", self.zone.findUser("Ada"))


def test_what_a_new_room_sends_is_withheld_until_the_room_is_saved(server):
    ada = server.login("Ada")
    server.store.isFailing = True
    room = server.extension("lobby").api.createRoom("Square", extension=Herald)
    server.advance(5)
    assert ada.messages("news") == []
    server.store.isFailing = False
    server.runUntil(lambda: ada.messages("news"))
    assert f"room/{room.id}" in records(server)
    server.advance(5)
    assert ada.messages("news") == ["start", "created"]


class Restarted(Ledger):
    def start(self):
        self.note("new code")


def test_what_start_sends_at_a_reload_is_withheld_until_it_is_saved(server):
    ada = server.join()
    server.store.isFailing = True
    server.reload(config(Restarted))
    server.advance(5)
    assert ada.state == ada.messages("noted") == []
    server.store.isFailing = False
    server.advance(2)
    assert ada.state == ada.messages("noted") == ["new code"]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(["move", "move", "step", "step", "crash", "fail", "mend", "wait"]), max_size=30))
def test_through_any_crashes_and_outages_no_acknowledged_move_is_lost_or_doubled(steps):
    with MemoryServer(config()) as server:
        ada, moves = server.join(), {}
        for step in steps:
            if step == "move":
                line = str(len(moves))
                moves[line] = ada.send("call", {"line": line}, cmd="write")
            elif step == "step":
                server.loop.call_soon(server.loop.stop)
                server.loop.run_forever()
            elif step == "crash":
                server.restart(crash=True)
                ada.resume()
            elif step == "wait":
                server.advance(1.5)
            else:
                server.store.isFailing = step == "fail"
        server.advance(0)
        server.restart(crash=True)
        lines = server.extension().state.lines
        assert lines == sorted(set(lines), key=int)
        for line, move in moves.items():
            assert not move.answers or ("ok" in move.answers[0]) == (line in lines)
