import attrs
import msgspec
import pytest

from reynard import RoomExtension
from reynard.extension.errors import ExtensionError
from support.checks import oneZone, outline, refused
from support.ledger import Diary, Ledger, Rules, commits, config, records


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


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


def test_reloads_do_not_put_off_a_periodic_save(reynardServer):
    server = reynardServer(config(Diary))
    ada = server.join()
    server.advance(10)
    ada.call("write", line="one")
    for _ in range(5):
        server.advance(4)
        server.reload()
    server.restart(crash=True)
    assert server.extension().state.lines == ["one"]


def test_an_empty_room_lasts_as_long_as_its_owner_across_a_restart(server):
    ada = server.login("Ada")
    ada.call("open", name="Den", options={})
    ada.joinRoom("Room")
    server.restart()
    ada.resume()
    server.advance(61)
    assert server.zone().findRoom("Den").owner.key == ada.key
    ada.close()
    assert server.zone().findRoom("Den") is None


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


@attrs.define
class Chapter:
    text: str = ""


class Renamed(RoomExtension[Chapter]):
    durable = True


class Migrated(Renamed):
    def migrate(self, old):
        return Chapter(" ".join(old["lines"]))


class Forgetful(Renamed):
    def migrate(self, old):
        old["text"] = " ".join(old.pop("lines"))


class TestOlderCode:
    @pytest.mark.parametrize("change", ["reload", "restart"])
    def test_a_migrate_that_returns_nothing_is_refused_and_wipes_nothing(self, server, change):
        server.join().call("write", line="one")
        with pytest.raises(ExtensionError, match="migrate returned None"):
            getattr(server, change)(config(Forgetful))
        server.restart(config(), crash=True)
        assert server.extension().state.lines == ["one"]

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
            patch.delattr("support.ledger.Ledger")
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
