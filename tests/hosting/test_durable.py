import asyncio
from typing import Any

import attrs
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from reynard.hosting.errors import ExtensionError
from reynard.testing import MemoryServer
from support.checks import oneZone, outline, refused


@attrs.frozen
class Rules:
    stake: int = 1
    extra: Any = None


@attrs.define
class Book:
    lines: list[str] = attrs.Factory(list)
    heard: list[str] = attrs.Factory(list)
    timer: int | None = None


class Ledger(RoomExtension[Book]):
    durable = True
    settings: Rules

    def created(self):
        self.state.heard.append("created")

    @event
    def userJoin(self, join):
        self.state.heard.append(f"join {join.user.name}")

    @event
    def userAway(self, away):
        self.state.heard.append(f"away {away.user.name}")

    @event
    def userExit(self, exit):
        self.state.heard.append(f"exit {exit.user.name}")

    @command
    def write(self, user, line: str):
        self.note(line)

    def note(self, line: str):
        self.state.lines.append(line)
        self.api.broadcast("noted", line)

    @command
    def read(self, user):
        return self.state.lines

    @command
    def roll(self, user):
        return self.api.random.random()

    @command
    def remind(self, user, seconds: float, repeat: bool = False):
        self.state.timer = (self.api.every if repeat else self.api.after)(seconds, self.note, "ring")

    @command
    async def fail(self, user, how: str):
        self.note("half")
        self.api.random.random()
        self.api.cancel(self.state.timer)
        await asyncio.sleep(0)
        if how == "type":
            self.state.lines.append(5)
        else:
            raise Refusal("no", "No.") if how == "refusal" else KeyError(how)

    @command
    def finish(self, user):
        self.api.destroyRoom(self.room)

    def view(self, user):
        return self.state.lines


class Diary(Ledger):
    saveInterval = 5


@attrs.define
class Seen:
    events: list[str] = attrs.Factory(list)


class Lobby(ZoneExtension[Seen]):
    def start(self):
        self.state.events += [f"found {room.name}" for room in self.zone.rooms]

    @event
    def userJoin(self, join):
        self.state.events.append(f"join {join.user.name} {join.room.name}")

    @command
    def open(self, user, name: str, options: dict[str, Any]):
        self.api.joinRoom(user, self.api.createRoom(name, extension=Ledger, owner=user, **options))


def config(kind=Ledger, **zone):
    rooms = {"Room": {"autoJoin": True, "extension": {"use": kind}}, "Porch": {}}
    return oneZone({"lobby": Lobby}, rooms=rooms, **zone)


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


def records(server):
    return server.store._namespaces.get("test:rooms", {})


def commits(server):
    return server.store._version


@pytest.mark.parametrize("crash", [True, False])
def test_a_room_is_back_with_its_id_state_seats_and_settings(server, crash):
    ada, bob, cy, idler = (server.login(name) for name in ("Ada", "Bob", "Cy", "Idler"))
    options = {"isGame": True, "maxUsers": 2, "maxSpectators": 1, "password": None, "settings": {"stake": 7}}
    ada.call("open", name="Table", options=options)
    before = bob.joinRoom("Table")
    cy.joinRoom("Table", asSpectator=True)
    idler.joinRoom("Porch")
    bob.call("write", line="one")
    server.restart(crash=crash)

    room = server.zone().findRoom("Table")
    assert (room.id, room.owner.key, room.isFull) == (before["id"], ada.key, True)
    assert [(user.key, user.id, room.playerId(user), user.isAway) for user in room.users] == [
        (client.key, client.user["id"], number, True) for client, number in ((ada, 1), (bob, 2), (cy, None))
    ]
    table = server.extension(room)
    assert table.settings == Rules(stake=7)
    assert table.state.heard == ["created", "join Ada", "join Bob", "join Cy", "away Cy", "away Bob", "away Ada"]
    assert server.extension("lobby").state.events == [
        "found Room", "found Table", "join Ada Table", "join Bob Table", "join Cy Table"
    ]  # fmt: skip
    assert bob.resume()["rooms"] == [room.id]
    bob.call("write", line="two")
    assert bob.state == ["one", "two"]
    with refused("noSession"):
        idler.resume()
    assert server.login("New").user["id"] > cy.user["id"]
    server.advance(31)
    assert [user.name for user in room.users] == ["Bob"]


def test_a_change_is_committed_before_anybody_hears_of_it(server):
    ada = server.join()
    storedWhenSent = []
    receive = ada.frameReceived
    ada.frameReceived = lambda frame: (
        storedWhenSent.append(b"precious" in str(records(server)).encode()),
        receive(frame),
    )
    ada.call("write", line="precious")
    assert storedWhenSent == [True, True, True]


def test_a_seat_is_committed_before_the_joiner_hears_of_it(server):
    ada = server.login("Ada")
    storedWhenSent = []
    receive = ada.frameReceived
    ada.frameReceived = lambda frame: (storedWhenSent.append(ada.key in str(records(server))), receive(frame))
    ada.joinMe()
    assert storedWhenSent == [True, True, True]


def test_a_turn_that_changes_nothing_commits_nothing(server):
    ada = server.join()
    before = commits(server)
    ada.call("read")
    with refused("no"):
        ada.call("fail", how="refusal")
    assert commits(server) == before


def test_the_random_stream_and_the_timers_carry_on(reynardServer):
    def play(crash):
        server = reynardServer(config())
        ada = server.join()
        rolls = [ada.call("roll")]
        ada.call("remind", seconds=20)
        server.advance(5)
        if crash:
            server.restart(crash=True, downtime=10)
            ada.resume()
        else:
            server.advance(10)
        rolls.append(ada.call("roll"))
        server.advance(4.9)
        assert ada.state == []
        server.advance(0.2)
        assert ada.state == ["ring"]
        return rolls

    assert play(crash=True) == play(crash=False)


def test_a_timer_that_fell_due_while_the_server_was_down_fires_once(server):
    server.join().call("remind", seconds=10, repeat=True)
    server.restart(crash=True, downtime=1000)
    server.advance(1)
    server.restart(crash=True)
    server.advance(1)
    assert server.extension().state.lines == ["ring"]


@pytest.mark.parametrize("kind", [Ledger, Diary])
@pytest.mark.parametrize("how", ["refusal", "bug", "type"])
def test_a_turn_that_raises_leaves_the_room_as_it_was(reynardServer, kind, how):
    server, twin = reynardServer(config(kind)), reynardServer(config(kind))
    ada = server.join()
    ada.call("remind", seconds=1)
    with refused("no" if how == "refusal" else "internalError"):
        ada.call("fail", how=how)
    assert len(server.takeErrors()) == (how != "refusal")
    server.advance(2)
    assert ada.state == ada.messages("noted") == ["ring"]
    assert ada.call("roll") == twin.join().call("roll")


def test_a_request_that_was_applied_is_not_applied_again_after_a_crash(server):
    ada = server.join()
    move = ada.send("call", {"line": "once"}, cmd="write")
    move.result()
    server.restart(crash=True)
    assert ada.resume()["lastRequest"] == move.id
    ada.sendFrame(msgspec.json.encode({"id": move.id, "op": "call", "cmd": "write", "data": {"line": "once"}}))
    assert ada.state == ["once"]
    assert move.answers[-1]["error"]["code"] == "repeatedRequest"


def test_a_token_from_after_the_last_commit_works_after_a_crash(server):
    ada = server.join()
    for _ in range(3):
        ada.resume()
    server.restart(crash=True)
    assert ada.resume()["reset"] is True


def test_the_store_holds_no_token(server):
    ada = server.join()
    assert ada.key in str(records(server))
    assert ada.resumeToken[:12] not in str(records(server))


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


def test_a_periodic_room_answers_at_once_and_saves_later(reynardServer):
    server = reynardServer(config(Diary))
    ada = server.join()
    server.advance(10)
    before = commits(server)
    for _ in range(50):
        ada.call("write", line="saved")
    server.advance(100)
    assert commits(server) == before + 1
    ada.call("write", line="lost in the crash")
    server.restart(crash=True)
    ada.resume()
    assert ada.state == ["saved"] * 50
    ada.call("write", line="saved at the stop")
    server.restart()
    assert server.extension().state.lines[-1] == "saved at the stop"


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


def test_a_stop_names_the_room_that_could_not_be_saved(reynardServer, caplog):
    server = reynardServer(config(Diary))
    server.join().call("write", line="one")
    server.store.isFailing = True
    server.close()
    assert "These could not be saved: Diary in zone 'test', room 'Room'" in caplog.text


def test_of_two_saved_users_with_one_name_the_later_comes_back(reynardServer):
    server = reynardServer(config(Diary))
    first = server.join("Ada")
    server.advance(6)
    first.close()
    second = server.login("Ada")
    second.call("open", name="Table", options={})
    server.restart(crash=True)
    assert server.extension().state.heard == ["created", "join Ada", "exit Ada"]
    assert second.resume()["user"] == second.user
    with refused("noSession"):
        first.resume()


class TestKeptRooms:
    @pytest.fixture
    def room(self, server):
        ada = server.login("Ada")
        ada.call("open", name="Den", options={"lifetime": "kept", "expiresAfter": 5000, "isGame": True, "maxUsers": 2})
        ada.call("write", line="one")
        ada.call("remind", seconds=1000)
        ada.close()
        return server.zone().findRoom("Den")

    def isLoaded(self, server):
        return hasattr(server.reception.zones["test"].roomHosts[server.zone().findRoom("Den")], "extension")

    def test_it_is_unloaded_while_idle_and_wakes_for_a_timer_or_a_visitor(self, server, room):
        server.advance(301)
        assert not self.isLoaded(server)
        server.advance(700)
        assert self.isLoaded(server)
        server.restart()
        assert not self.isLoaded(server)
        bob = server.login()
        bob.joinRoom("Den")
        assert bob.state == ["one", "ring"]
        server.advance(10_000)
        assert self.isLoaded(server)

    def test_nobody_joins_while_it_cannot_be_read_and_its_timer_waits(self, server, room):
        server.advance(301)
        server.store.isFailing = True
        with refused("storeUnavailable"):
            server.login().joinRoom("Den")
        server.advance(800)
        server.store.isFailing = False
        server.advance(2)
        assert server.extension(room).state.lines == ["one", "ring"]

    def test_it_expires_by_the_time_that_it_has_been_empty_across_restarts(self, server, room):
        server.advance(2000)
        server.restart(crash=True, downtime=2000)
        server.advance(999)
        assert server.zone().findRoom("Den") is not None
        server.advance(2)
        assert server.zone().findRoom("Den") is None
        assert list(records(server)) == ["configured/room"]

    def test_a_reserved_seat_waits_for_its_user_across_restarts(self, server, room):
        bob = server.join("Bob")
        server.advance(301)
        server.extension("lobby").api.reserveSeat(room, bob.key)
        server.advance(0)
        server.restart(crash=True)
        server.login().joinRoom("Den")
        with refused("roomFull"):
            server.login().joinRoom("Den")
        bob.resume()
        bob.joinRoom("Den")
        assert bob.events("roomJoined")[-1]["users"][-1]["playerId"] == 1
        bob.leaveRoom()
        server.extension("lobby").api.releaseSeat(server.zone().findRoom("Den"), bob.key)
        assert server.login().joinRoom("Den")["userCount"] == 2


@attrs.define
class Chapter:
    text: str = ""


class Renamed(RoomExtension[Chapter]):
    durable = True


class Migrated(Renamed):
    def migrate(self, old):
        return Chapter(" ".join(old["lines"]))


class TestOlderCode:
    def test_a_room_saved_by_older_code_goes_through_migrate(self, server):
        server.join().call("write", line="one")
        server.restart(config(Migrated), crash=True)
        assert server.extension().state == Chapter("one")

    def test_a_configured_room_that_would_lose_data_stops_the_start(self, server):
        server.join().call("write", line="one")
        with pytest.raises(ExtensionError, match=r"'Room' of zone 'test' cannot be restored.*no place for \$\.\w+"):
            server.restart(config(Renamed))
        server.restart(config())
        assert server.extension().state.lines == ["one"]

    def test_a_created_room_that_cannot_be_restored_stays_in_the_store(self, server, monkeypatch, caplog):
        ada = server.login()
        ada.call("open", name="Table", options={})
        ada.call("write", line="one")
        with monkeypatch.context() as patch:
            patch.delitem(globals(), "Ledger")
            server.restart(oneZone(rooms={"Porch": {}, "Yard": {}, "Shed": {}}))
        assert "'Table' of zone 'test' cannot be restored: the code has no room extension Ledger" in caplog.text
        server.restart(config())
        ada.resume()
        assert ada.state == ["one"]

    @pytest.mark.parametrize(("record", "cause"), [({"format": 2}, "newer release"), ({"format": 1}, "damaged")])
    def test_an_unreadable_record_is_refused_untouched(self, server, record, cause):
        server.restart(oneZone())
        records(server)["configured/room"] = stored = (msgspec.msgpack.encode(record), 1)
        with pytest.raises(ExtensionError, match=cause):
            server.restart(config())
        assert records(server)["configured/room"] == stored


def test_settings_that_cannot_be_stored_are_refused_when_the_room_is_made(server):
    with pytest.raises(TypeError, match="settings of a durable room must be data"):
        server.extension("lobby").api.createRoom("Odd", extension=Ledger, settings=Rules(extra=object()))
    assert server.zone().findRoom("Odd") is None


def test_a_leave_waits_for_the_users_own_move(server):
    ada = server.join()
    moves = [ada.send("call", {"line": line}, cmd="write") for line in "abc"]
    ada.leaveRoom()
    assert [move.result() for move in moves] == [None] * 3
    assert outline(ada)[-2:] == ["roomLeft", "ok"]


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
