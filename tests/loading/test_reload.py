import gc
import sys
import weakref

import pytest

from reynard import Refusal, RoomExtension, ZoneExtension
from reynard.config import ConfigError
from reynard.extension.errors import ExtensionError
from support.checks import oneZone, refused
from support.counting import EXTENSION, writeGame


@pytest.fixture
def edit(tmp_path):
    return writeGame(tmp_path)


@pytest.fixture(params=["in memory", "durable"])
def server(request, reynardServer, tmp_path, edit, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    if request.param == "durable":
        edit(EXTENSION, "    settings: Rules\n", "    settings: Rules\n    durable = True\n")
    return reynardServer(tmp_path / "server.yaml")


def versions(server):
    return {room.codeVersion for room in server.zone().rooms}


def test_live_rooms_continue_on_the_new_code_of_every_module(server, edit):
    ada, bob = server.join("Ada"), server.login("Bob")
    bob.call("open")
    for client in (ada, bob):
        client.call("add")
    ada.call("visit")
    before = versions(server)
    edit("counting/rules.py", "1", "5")
    server.reload()
    for client in (ada, bob):
        client.call("add")
    assert (ada.state["points"], bob.state["points"], ada.call("visit")) == (6, 26, 6)
    (after,) = versions(server)
    assert {after} != before
    assert {room["codeVersion"] for room in ada.request("getRoomList")["rooms"]} == {after}


def test_timers_and_spawned_work_reach_the_new_code(server, edit):
    ada = server.join()
    ada.call("remind")
    server.advance(4)
    edit(EXTENSION, "rings += by", "rings += 7 * by")
    server.reload()
    server.advance(1)
    assert ada.state == {"points": 100, "ticks": 0, "rings": 7}


def test_a_handler_under_way_finishes_on_the_old_code_and_later_input_waits(server, edit):
    ada, bob = server.join(), server.join()
    answers = [ada.send("call", cmd="addSlowly"), bob.send("call", {"seconds": 1}, cmd="visit")]
    server.advance(0)
    server.loop.call_later(0.5, lambda: answers.append(ada.send("call", cmd="visit")))
    edit("counting/rules.py", "1", "5")
    server.reload()
    assert [each.result() for each in answers] == [None, 1, 6]
    assert ada.state["points"] == 1


def test_a_field_with_a_default_can_be_added_without_migrate(server, edit):
    ada = server.join()
    ada.call("add")
    edit(EXTENSION, "    rings: int = 0\n", "    rings: int = 0\n    level: int = 3\n")
    server.reload()
    assert ada.state == {"points": 1, "ticks": 0, "rings": 0, "level": 3}


def test_a_changed_state_class_goes_through_migrate_once(server, edit):
    ada = server.join()
    ada.call("add")
    edit(EXTENSION, "points", "cents")
    migrate = "    def migrate(self, old):\n        return Score(100 * old['poi' 'nts'], old['ticks'])\n"
    edit(EXTENSION, "    def tick(self):", migrate + "    def tick(self):")
    server.reload()
    server.reload()
    assert ada.state == {"cents": 100, "ticks": 0, "rings": 0}


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (EXTENSION, "def tick(self):", "def tick(self)", r"extension.py:\d+: SyntaxError"),
        ("counting/rules.py", "STEP = 5", "raise OSError('no rules')", r"rules.py:1: OSError: no rules"),
        ("server.yaml", "bonus", "bonsu", r"server.yaml:7.*Did you mean 'bonus'"),
        (EXTENSION, "points", "cents", r"room 'Room': the new state class has no place for \$.points"),
        (EXTENSION, "rings: int = 0", "rings: str = ''", r"does not fit the new class.*\$.rings"),
        (EXTENSION, "count", "total", r"Lobby in zone 'test'.*no place for \$.count"),
        (EXTENSION, "def ring(self, by: int)", "def ring(self, by: str)", "a timer is still set for ring"),
        (EXTENSION, "def ring(", "def chime(", "a timer is still set for ring"),
        (EXTENSION, "fetched", "arrived", "spawned work is under way for fetched"),
        (EXTENSION, "fetched(self, score: Score)", "fetched(self)", "spawned work is under way for fetched"),
        (EXTENSION, "def start(self):  # lobby", "def start(self):\n        1 / 0", "Lobby.*could not start"),
        (
            EXTENSION,
            "    beats: int = 0\n\nclass Lobby(ZoneExtension[Visits]):\n",
            "\nclass Lobby(ZoneExtension[Visits]):\n    def migrate(self, old):\n        return old['nothing']\n",
            r"migrate failed: .*extension.py:\d+: KeyError",
        ),
    ],
)
def test_after_a_failure_the_old_code_keeps_serving(server, edit, tmp_path, name, old, new, cause):
    ada = server.join()
    ada.call("add")
    ada.call("visit")
    ada.call("remind")
    before, module = versions(server), sys.modules["counting.extension"]
    edit("counting/rules.py", "1", "5")
    good = (tmp_path / name).read_text()
    edit(name, old, new)
    with pytest.raises((ConfigError, ExtensionError), match=cause):
        server.reload()
    server.takeErrors()
    server.advance(10)
    ada.call("add")
    assert (ada.state, ada.call("visit")) == ({"points": 102, "ticks": 1, "rings": 1}, 2)
    assert (versions(server), sys.modules["counting.extension"]) == (before, module)
    assert server.extension("lobby").state.beats == 1
    (tmp_path / name).write_text(good)
    server.reload()
    assert ada.call("visit") == 7


def test_a_room_whose_new_start_fails_stays_on_its_old_code_and_says_so(server, edit, caplog):
    ada, bob = server.join("Ada"), server.login("Bob")
    bob.call("open")
    edit("counting/rules.py", "1", "5")
    edit(EXTENSION, "self.api.every(10, self.tick)", "self.state.rings += 1; assert self.room.name != 'Bob'")
    with pytest.raises(ExtensionError, match="stay on their old code: 1"):
        server.reload()
    assert "room 'Bob' stays on its old code: its start failed" in caplog.text
    for client in (ada, bob):
        client.call("add")
    assert (ada.state["points"], bob.state) == (5, {"points": 11, "ticks": 0, "rings": 0})
    assert len(versions(server)) == 2


def test_a_timer_of_start_follows_the_new_code(server, edit):
    ada = server.join()
    edit(EXTENSION, "every(10, self.tick)", "every(20, self.tick)")
    server.reload()
    server.advance(40)
    assert ada.state["ticks"] == 2
    edit(EXTENSION, "every(20, self.tick)", "every(20, self.ring, 2)")
    edit(EXTENSION, "def tick(", "def tock(")
    server.reload()
    edit(EXTENSION, "self.ring, 2)", "self.ring, 10)")
    server.reload()
    server.advance(20)
    assert ada.state == {"points": 0, "ticks": 2, "rings": 10}


def test_a_bot_takes_up_its_new_class(server, edit):
    ada = server.join()
    ada.call("invite")
    edit("counting/rules.py", "1", "5")
    server.reload()
    ada.call("add", times=10)
    assert ada.state["points"] == 75


def test_a_removed_command_is_unknown(server, edit):
    ada = server.join()
    edit(EXTENSION, "def addSlowly(", "def addLater(")
    server.reload()
    with refused("unknownCommand"):
        ada.call("addSlowly")


def test_new_yaml_takes_effect_without_putting_anybody_out(server, edit):
    ada, bob = server.join(), server.join()
    edit("server.yaml", "bonus: 0}}}\n", "bonus: 7}}, maxUsers: 1}\n      Annex: {}\n  other: {}\n")
    edit("server.yaml", "zones:", "limits: {maxTextLength: 3, maxThreads: 1}\nlisten: {http: '127.0.0.1:1'}\nzones:")
    edit("server.yaml", '      lobby: {use: "counting:Lobby"}\n', "")
    server.reload()
    bob.call("add")
    assert ada.state["points"] == 8
    for code, request in [
        ("roomFull", server.join),
        ("badRequest", lambda: ada.publicMessage("long")),
        ("unknownCommand", lambda: ada.call("visit")),
    ]:
        with refused(code):
            request()
    assert ada.joinRoom("Annex")["name"] == "Annex"
    assert server.login(zone="other").isConnected


def test_a_room_taken_out_of_the_yaml_closes_once_empty_and_keeps_what_it_saved(server, edit):
    ada = server.join()
    ada.call("add")
    isDurable = server.extension().durable
    edit("server.yaml", "      Room:", "      # Room:")
    server.reload()
    ada.call("add")
    ada.leaveRoom()
    assert server.zone().rooms == []
    edit("server.yaml", "# Room:", "Room:")
    server.reload()
    assert server.join().state["points"] == (2 if isDurable else 0)


def test_a_zone_taken_out_of_the_yaml_serves_only_those_inside(server, edit):
    ada = server.join()
    edit("server.yaml", "  test:", "  other:")
    server.reload()
    assert ada.call("visit") == 1
    with refused("noSuchZone"):
        server.login(zone="test")
    edit("server.yaml", "  other:", "  test:")
    server.reload()
    assert server.login(zone="test").call("visit") == 2


def test_a_room_can_gain_and_lose_its_extension(server, edit):
    edit("server.yaml", "      Room:", "      Bare: {}\n      Room:")
    server.reload()
    ada = server.login()
    ada.joinRoom("Bare")
    edit("server.yaml", "Bare: {}", 'Bare: {extension: {use: "counting:Table"}}')
    server.reload()
    ada.call("add")
    assert ada.state["points"] == 1
    edit("server.yaml", 'Bare: {extension: {use: "counting:Table"}}', "Bare: {}")
    server.reload()
    with refused("unknownCommand"):
        ada.call("add")


def test_a_room_that_gets_its_extension_back_starts_afresh(server, edit):
    server.join().call("add")
    extension = ', extension: {use: "counting:Table", settings: {bonus: 0}}'
    edit("server.yaml", extension, "")
    server.reload()
    edit("server.yaml", "autoJoin: true", "autoJoin: true" + extension)
    server.reload()
    assert server.extension().state.points == 0


def test_a_failed_reload_leaves_no_room_that_the_new_code_made(reynardServer):
    class Opener(ZoneExtension):
        def start(self):
            self.api.createRoom("Event")

    class Broken(ZoneExtension):
        def start(self):
            raise Refusal("no", "No.")

    server = reynardServer(oneZone())
    with pytest.raises(ExtensionError, match=r"Broken.*could not start"):
        server.reload(oneZone({"opener": Opener, "broken": Broken}))
    assert server.zone().rooms == []


def test_a_room_that_becomes_durable_survives_the_next_crash(reynardServer, edit, tmp_path):
    server = reynardServer(tmp_path / "server.yaml")
    ada = server.login("Ada")
    ada.call("open")
    ada.call("add")
    edit(EXTENSION, "    settings: Rules\n", "    settings: Rules\n    durable = True\n")
    server.reload()
    server.restart(crash=True)
    ada.resume()
    assert ada.state["points"] == 11


def test_after_100_reloads_timers_fire_once_and_memory_is_flat(server, edit):
    ada = server.join()
    ada.call("invite")
    classes, sizes = [], []
    for number in range(1, 101):
        classes.append(weakref.ref(type(server.extension())))
        edit("counting/rules.py", f"= {number}\n", f"= {number + 1}\n")
        server.reload()
        server.advance(1)
        if number in (50, 100):
            ada.received.clear(), ada.frames.clear()
            gc.collect()
            sizes.append(sys.getallocatedblocks())
    ada.call("add")
    assert ada.state == {"points": 101, "ticks": 10, "rings": 0}
    assert server.extension("lobby").state.beats == 10
    assert [each for each in classes if each() is not None] == []
    # One load of this game takes thousands of blocks.
    assert sizes[1] - sizes[0] < 50 * 20


def test_the_kit_reloads_to_another_class(reynardServer):
    class Before(RoomExtension):
        def view(self, user):
            return "before"

    class After(RoomExtension):
        def view(self, user):
            return "after"

    server = reynardServer(Before)
    ada = server.join()
    server.reload(After)
    assert ada.state == "after"
