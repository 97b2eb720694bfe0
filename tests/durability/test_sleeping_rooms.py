import pytest

from reynard import event
from reynard.extension.errors import ExtensionError
from support.checks import refused
from support.counting import EXTENSION, writeGame
from support.ledger import Ledger, config, records


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


def isLoaded(server, name):
    return hasattr(server.registry.zones["test"].roomRunners[server.zone().findRoom(name)], "extension")


def test_a_room_that_stops_being_durable_in_its_sleep_wakes_and_leaves_the_store(server):
    ada = server.join()
    ada.call("write", line="one")
    ada.close()
    server.advance(301)
    server.reload(config(type("Plain", (Ledger,), {"durable": False})))
    server.advance(0)
    assert (isLoaded(server, "Room"), records(server), server.extension().state.lines) == (True, {}, ["one"])


class TestKeptRooms:
    @pytest.fixture
    def room(self, server):
        ada = server.login("Ada")
        ada.call("open", name="Den", options={"lifetime": "kept", "expiresAfter": 5000, "isGame": True, "maxUsers": 2})
        ada.call("write", line="one")
        ada.call("remind", seconds=1000)
        ada.close()
        return server.zone().findRoom("Den")

    def test_it_is_unloaded_while_idle_and_wakes_for_a_timer_or_a_visitor(self, server, room):
        server.advance(301)
        assert not isLoaded(server, "Den")
        server.advance(700)
        assert isLoaded(server, "Den")
        server.restart()
        assert not isLoaded(server, "Den")
        bob = server.login()
        bob.joinRoom("Den")
        assert bob.state == ["one", "ring"]
        server.advance(10_000)
        assert isLoaded(server, "Den")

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


class TestReloading:
    @pytest.fixture
    def edit(self, tmp_path):
        edit = writeGame(tmp_path)
        edit(EXTENSION, "self.api.every(10, self.tick)", "pass\n    durable = True")
        edit(EXTENSION, "after(5,", "after(86400,")
        return edit

    @pytest.fixture
    def server(self, reynardServer, tmp_path, edit):
        return reynardServer(tmp_path / "server.yaml")

    @pytest.fixture
    def ada(self, server):
        """Has left a room of her name, which has since gone to sleep with 111 points and a timer."""
        ada = server.login("Ada")
        for name in ("open", "add", "remind"):
            ada.call(name)
        ada.leaveRoom()
        server.advance(1000)
        assert not isLoaded(server, "Ada")
        return ada

    def test_it_wakes_on_the_new_code(self, server, edit, ada):
        edit(EXTENSION, "rings: int = 0", "rings: float = 0")
        server.reload()
        ada.joinRoom("Ada")
        assert repr(ada.state["rings"]) == "0.0"

    @pytest.mark.parametrize(
        ("old", "new", "cause"),
        [
            ("def ring(", "def chime(", "a timer is still set for ring"),
            ("points", "cents", r"the new state class has no place for \$.points"),
            ("rings: int = 0", "rings: str = ''", "the old state does not fit"),
            ("points: int = 0", "points: int = attrs.field(default=0, validator=attrs.validators.lt(110))", "the old"),
        ],
    )
    def test_code_that_it_cannot_take_is_refused(self, server, edit, ada, old, new, cause):
        # Otherwise the configured room would be the first to object.
        edit("server.yaml", "      Room:", "      # Room:")
        server.reload()
        edit(EXTENSION, old, new)
        with pytest.raises(ExtensionError, match=f"room 'Ada': {cause}"):
            server.reload()
        ada.joinRoom("Ada")
        ada.call("add")
        assert ada.state["points"] == 122

    def test_once_it_is_no_longer_durable_a_restart_does_not_bring_it_back(self, server, edit, ada):
        edit(EXTENSION, "durable = True", "durable = False")
        server.reload()
        ada.joinRoom("Ada")
        assert ada.state["points"] == 111
        server.restart()
        assert server.zone().findRoom("Ada") is None


class Flaky(Ledger):
    isDown = False

    def start(self):
        if self.isDown:
            raise ConnectionError("The database is down.")

    @event
    def roomChanged(self, change):
        self.state.heard.append("changed")


class TestFailedWakes:
    @pytest.fixture
    def server(self, reynardServer, monkeypatch):
        server = reynardServer(config(Flaky))
        server.advance(301)
        monkeypatch.setattr(Flaky, "isDown", True)
        return server

    def mend(self, server):
        assert {type(error) for error in server.takeErrors()} == {ConnectionError}
        Flaky.isDown = False

    def test_the_next_visitor_tries_again(self, server):
        with refused("internalError"):
            server.join("Ada")
        self.mend(server)
        bob = server.join("Bob")
        bob.call("write", line="one")
        assert bob.state == ["one"]
        assert [user.name for user in server.zone().findRoom("Room").users] == ["Bob"]

    def test_missed_events_arrive_once_and_in_order_at_a_later_wake(self, server):
        server.login("Ada")
        api, room = server.extension("lobby").api, server.zone().findRoom("Room")
        api.changeRoom(room, maxUsers=5)
        api.joinRoom(server.zone().findUser("Ada"), room)
        server.advance(100)
        assert room.users == ()
        self.mend(server)
        server.join("Bob").close()
        server.advance(301)
        assert server.extension().state.heard == ["created", "changed", "join Ada", "exit Ada", "join Bob", "exit Bob"]
