import sys
import tempfile

import pytest
from click.testing import CliRunner

if sys.platform != "linux":
    pytest.skip("The benchmarks need Linux", allow_module_level=True)

from benchmarks.benchmark import BenchmarkError, Figure, Options, quotient
from benchmarks.cli import BENCHMARKS, USUAL, main
from benchmarks.frames import PING, TEXT, splitFrames
from benchmarks.generator import loadGenerator
from benchmarks.ledger import Ledger
from benchmarks.native import askAll
from benchmarks.painting import NativeBrush, Painting
from benchmarks.pixelboard import fillRooms, pixelConfig
from benchmarks.report import tabulate
from benchmarks.seating import roomOf, seat, zoneOf
from benchmarks.server import runningServer
from benchmarks.soak.census import leaks, steadyCensus
from benchmarks.soak.deeds import DEEDS
from benchmarks.soak.outcome import Outcome
from benchmarks.soak.setting import SECONDS, Setting
from benchmarks.soak.trial import endure
from benchmarks.table import Table, collect

FAULTY_BOARD = """
from reynard import RoomExtension, User, command


class Board(RoomExtension):
    @command
    def upd(self, user: User, on: bool, x: int, y: int) -> None:
        pixel = dict(on=on, x=x, y=y)
        {fault}
"""

LEAKY_LOBBY = """
import asyncio, os
from reynard import ZoneExtension, command

kept = []


class Lobby(ZoneExtension):
    @command
    def leak(self, user) -> None:
        kept.extend([user, os.dup(2), asyncio.create_task(asyncio.Event().wait())])
        self.api.after(3600, self.never)
        self.api.createRoom("Forgotten")

    def never(self) -> None:
        pass
"""


@pytest.mark.parametrize("name", USUAL)
def test_each_benchmark_runs_alone_and_prints_its_table_and_leaves_no_files(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    arguments = [name, "--runs", "1", "--clients", "9", "--seconds", "0.5"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    output = result.stdout
    assert not list(tmp_path.iterdir())
    assert f"{name}: {BENCHMARKS[name].__doc__}" in output
    assert output.count("Median") == 1
    assert "Generator CPU" in output
    assert "Twisted" in output


def test_a_baseline_that_the_clock_has_missed_shows_as_infinite_and_warns():
    table = tabulate([[Figure("Ratio", quotient(0.001, 0.0), "", warnAbove=1.5)]])
    assert (table.count(" inf |"), "Ratio was over 1.5" in table, quotient(3, 2)) == (3, True, 1.5)


def test_painting_times_one_delivery_for_each_message_and_member():
    with runningServer(pixelConfig(4)) as server, loadGenerator(server.port) as generator:
        painting = Painting(generator, fillRooms(generator, clients=9, roomSize=4), rate=8, brush=NativeBrush())
        painting.run(0.25)
        painting.finish()
    assert len(painting.latencies()) == 2 * (4 * 4 + 4 * 4 + 1)


@pytest.mark.parametrize(
    ("fault", "patience", "complaint"),
    [
        ("self.api.broadcast('upd', pixel) if x else None", 5, "Missing deliveries after 5 s: 2"),
        ("self.api.broadcast('upd', pixel | dict(y=31))", 30, "Wrong delivery"),
        ("for _ in range(2): self.api.broadcast('upd', pixel)", 30, "Wrong delivery"),
    ],
    ids=["lost", "changed", "repeated"],
)
def test_a_faulty_delivery_fails_the_run(tmp_path, fault, patience, complaint):
    (tmp_path / "board.py").write_text(FAULTY_BOARD.format(fault=fault))
    room = {"autoJoin": True, "extension": {"use": f"{tmp_path / 'board.py'}:Board"}}
    with (
        runningServer({"zones": {"pixel": {"rooms": {"Board": room}}}}) as server,
        loadGenerator(server.port, patience) as generator,
    ):
        painting = Painting(generator, fillRooms(generator, clients=2, roomSize=2), rate=8, brush=NativeBrush())
        with pytest.raises(BenchmarkError, match=complaint):
            painting.run(0.25)


def test_members_must_hear_the_same_order():
    ledger = Ledger("a room", members=2, identify=bytes)
    ledger.expect(0, b"first")
    ledger.expect(1, b"second")
    ledger.receive(0, b"second")
    with pytest.raises(BenchmarkError, match="one member got b'second', another b'first'"):
        ledger.receive(1, b"first")


def test_one_senders_messages_must_keep_their_order():
    ledger = Ledger("a room", members=1, identify=bytes)
    ledger.expect(0, b"first")
    ledger.expect(0, b"second")
    ledger.receive(0, b"second")
    with pytest.raises(BenchmarkError, match="after its sender's next"):
        ledger.receive(0, b"first")


def test_idle_clients_outlive_the_heartbeat_timeout():
    config = pixelConfig(4) | {"limits": {"heartbeatInterval": 0.1, "heartbeatTimeout": 3}}
    with runningServer(config) as server, loadGenerator(server.port) as generator:
        [client] = generator.connect(1)
        generator.readFor(4)
        [answer] = askAll(generator, [client], "ping")[client]
    assert answer["ok"] is None


def test_frames_survive_a_cut_at_any_byte():
    stream = b"\x81\x02hi" + b"\x89\x00" + b"\x81\x7e\x00\xc8" + b"x" * 200
    for cut in range(len(stream)):
        early, rest = splitFrames(stream[:cut])
        late, rest = splitFrames(rest + stream[cut:])
        assert (early + late, rest) == ([(TEXT, b"hi"), (PING, b""), (TEXT, b"x" * 200)], b"")


def test_the_table_gives_median_and_spread_and_warns_of_a_saturated_generator():
    table = tabulate([[Figure("Generator CPU", share, "%", warnAbove=80)] for share in (99, 20, 30)])
    assert "| Generator CPU, % | 30 | 20 | 99 |" in " ".join(table.split())
    assert "WARNING: Generator CPU was over 80 in 1 of 3 runs." in table


def test_a_table_counts_one_patch_for_each_member_and_fails_on_a_refusal():
    config = zoneOf({"Field": roomOf("field.py:Shared", entities=2)})
    with runningServer(config) as server, loadGenerator(server.port) as generator:
        [members] = seat(generator, ["Field"], 3)
        table = Table(members, "nudge", lambda sent: {"entity": "e0"} if sent < 2 else {})
        table.send()
        table.send()
        assert (len(collect(generator, [table])), table.patches) == (2, 6)
        table.send()
        with pytest.raises(BenchmarkError, match="badRequest"):
            collect(generator, [table])


def test_a_short_soak_makes_every_kind_of_trouble_and_leaks_nothing():
    # Latency and memory are not judged, since that would time the machine.
    outcome = endure(Options(seconds=0.5, clients=8))
    assert leaks(outcome.before, outcome.after) == []
    assert all(outcome.deeds[label] for label in [*(deed.label for deed in DEEDS), "Reloads"])
    assert "Timers after" in tabulate([outcome.figures()])


def test_the_census_finds_what_an_extension_leaks(tmp_path):
    (tmp_path / "leaky.py").write_text(LEAKY_LOBBY)
    config = Setting(SECONDS).config()
    config["zones"]["bench"]["extensions"]["leaky"] = {"use": f"{tmp_path / 'leaky.py'}:Lobby"}
    with runningServer(config) as server, loadGenerator(server.port) as generator:
        before, clients = steadyCensus(server), generator.connect(1)
        askAll(generator, clients, "login", lambda client: {"zone": "bench"})
        askAll(generator, clients, "call", cmd="leak")
        askAll(generator, clients, "logout")
        generator.drop(clients)
        after = steadyCensus(server)
    found = {fault.partition(":")[0] for fault in Outcome({}, [1] * 6, before, after, {}).faults()}
    assert found >= {"Descriptors", "Rooms", "Tasks", "Timers", "User objects", "Room objects", "Session objects"}


@pytest.mark.parametrize(
    ("memory", "slow", "faults"),
    [
        ([50, 90, 100, 100, 101, 101], 1, []),
        ([96, 98, 100, 102, 104, 106], 1, ["Memory did not level off: the last third is 4.0% above the middle third."]),
        ([100] * 6, 3, ["Pixels: p99 is 60 ms, and should be under 50."]),
    ],
)
def test_a_soak_fails_on_rising_memory_or_a_missed_p99(memory, slow, faults):
    assert Outcome({"Pixels": [0.001] * 200 + [0.06] * slow}, memory, {}, {}, {}).faults() == faults
