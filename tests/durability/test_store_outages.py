"""A durable room on a store that really fails."""

import contextlib
import resource

import pytest

from durability.player import Player
from durability.tools import edit, journalConfig


@contextlib.contextmanager
def fullDisk(server):
    """The kernel refuses the process every write to a file."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("Needs Linux, to limit a running process")
    pid = server.process.pid
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    with contextlib.suppress(ProcessLookupError):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


@contextlib.contextmanager
def crashed(postgres):
    postgres.stop()
    yield
    postgres.start()


def playThrough(server, outage):
    ada, bob = (Player(server).logIn(nick).sit() for nick in ("Ada", "Bob"))
    ada.call("move", number=1)
    before = ada.call("read")
    with outage:
        assert ada.refusalOf("move", number=2) == "storeUnavailable"
        assert bob.refusalOf("move", number=3) == "storeUnavailable"
        assert bob.call("read") == bob.heard("moved") == before
        assert bob.view == {"moves": 1}
    ada.call("move", number=4)
    after = bob.call("read")
    assert [number for _, number, _ in after] == [1, 4]
    assert bob.heard("moved") == after
    assert bob.view == {"moves": 2}

    server.kill()
    server.start()
    bob.reconnect().resume()
    assert bob.call("read") == after


def test_a_full_disk_refuses_moves_until_there_is_room_again(serve, tmp_path):
    server = serve(journalConfig(tmp_path))
    playThrough(server, fullDisk(server))
    assert "reynard.store" in server.output


def test_on_a_full_disk_a_password_logs_in_and_a_join_is_refused(serve, tmp_path):
    edit(config := journalConfig(tmp_path, rooms={"Hall": "Journal"}), '"resumeGrace"', '"accounts": {}, "resumeGrace"')
    server = serve(config)
    Player(server).logIn("Ada", "register", password="long enough").ask("logout")
    ada, guest = Player(server), Player(server)
    with fullDisk(server):
        assert ada.request("login", {"zone": "test", "nick": "Ada", "password": "wrong"})["error"]
        answer = ada.ask("login", zone="test", nick="Ada", password="long enough")
        assert (answer["user"]["role"], "token" in answer) == ("user", False)
        assert guest.logIn().request("joinRoom", {"room": "Hall"})["error"]["code"] == "storeUnavailable"
    guest.sit("Hall").call("move", number=1)


def test_a_crashed_postgresql_refuses_moves_until_it_is_back(serve, tmp_path, postgres):
    playThrough(serve(journalConfig(tmp_path, store=postgres.newDatabase())), crashed(postgres))


def test_a_stop_on_a_full_disk_names_the_room_that_it_could_not_save(serve, tmp_path):
    server = serve(journalConfig(tmp_path, rooms={"Gallery": "Periodic"}))
    ada = Player(server).logIn("Ada").sit("Gallery")
    with fullDisk(server):
        ada.call("move", number=1)
        assert server.stop() == 1
    server.waitFor("could not be saved: .*Gallery")
