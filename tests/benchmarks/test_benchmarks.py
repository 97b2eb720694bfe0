import os
import subprocess
import sys

import pytest

if sys.platform != "linux":
    pytest.skip("The benchmarks need Linux", allow_module_level=True)

from benchmarks.benchmark import BenchmarkError, Figure
from benchmarks.cli import BENCHMARKS
from benchmarks.frames import PING, TEXT, splitFrames
from benchmarks.generator import loadGenerator
from benchmarks.ledger import Ledger
from benchmarks.native import askAll
from benchmarks.painting import NativeBrush, Painting
from benchmarks.pixelboard import fillRooms, pixelConfig
from benchmarks.report import replaceResults, tabulate
from benchmarks.seating import roomOf, seat, zoneOf
from benchmarks.server import runningServer
from benchmarks.table import Table, collect
from support.processes import ROOT

FAULTY_BOARD = """
from reynard import RoomExtension, User, command


class Board(RoomExtension):
    @command
    def upd(self, user: User, on: bool, x: int, y: int) -> None:
        pixel = dict(on=on, x=x, y=y)
        {fault}
"""


def bench(*arguments, folder):
    command = [sys.executable, "-m", "benchmarks", *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "TMPDIR": str(folder)}
    result = subprocess.run(command, env=environment, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_benchmark_runs_alone_and_prints_its_table_and_leaves_no_files(name, tmp_path):
    output = bench(name, "--runs", "1", "--clients", "9", "--seconds", "0.5", folder=tmp_path)
    assert not list(tmp_path.iterdir())
    assert f"{name}: {BENCHMARKS[name].__doc__}" in output
    assert output.count("Median") == 1
    assert "Generator CPU" in output
    assert "Twisted" in output


def test_painting_times_one_delivery_for_each_message_and_member():
    with runningServer(pixelConfig(4)) as server, loadGenerator(server.port) as generator:
        painting = Painting(generator, fillRooms(generator, clients=9, roomSize=4), rate=8, brush=NativeBrush())
        painting.run(0.25)
        painting.finish()
    assert len(painting.latencies()) == 2 * (4 * 4 + 4 * 4 + 1)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("self.api.broadcast('upd', pixel) if x else None", "Missing deliveries after 3 s: 2"),
        ("self.api.broadcast('upd', pixel | dict(y=31))", "Wrong delivery"),
        ("for _ in range(2): self.api.broadcast('upd', pixel)", "Wrong delivery"),
    ],
    ids=["lost", "changed", "repeated"],
)
def test_a_faulty_delivery_fails_the_run(tmp_path, fault, complaint):
    (tmp_path / "board.py").write_text(FAULTY_BOARD.format(fault=fault))
    room = {"autoJoin": True, "extension": {"use": f"{tmp_path / 'board.py'}:Board"}}
    with (
        runningServer({"zones": {"pixel": {"rooms": {"Board": room}}}}) as server,
        loadGenerator(server.port, patience=3) as generator,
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
    config = pixelConfig(4) | {"limits": {"heartbeatInterval": 0.1, "heartbeatTimeout": 1}}
    with runningServer(config) as server, loadGenerator(server.port) as generator:
        [client] = generator.connect(1)
        generator.readFor(1.5)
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


def test_new_results_replace_only_their_section_of_a_page():
    page = replaceResults("# Top\n\n## Results\n\n### old\n\n## Method\n", "Cores:    2", ["new: Fast.\n\n| 1 |"])
    assert page == "# Top\n\n## Results\n\n- Cores: 2\n\n### new\n\nFast.\n\n| 1 |\n\n## Method\n"
