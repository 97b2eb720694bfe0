"""The comparison runs, and its generator voids the run of a server that cheats."""

import os
import re
import threading
from contextlib import contextmanager, suppress
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from benchmarks.benchmark import BenchmarkError, Figure
from benchmarks.compare.chart import drawChart
from benchmarks.compare.cli import main
from benchmarks.compare.driver import driving
from benchmarks.compare.programs import findNode
from benchmarks.compare.results import BOUNDS, TARGETS, TICKS
from benchmarks.compare.servers import Scene, Server
from benchmarks.compare.tables import boundTable, targetTable
from benchmarks.compare.workloads import WORKLOADS
from support.programs import requireProgram


def test_everyWorkloadRunsAndOnlyItsSectionIsWritten(tmp_path):
    requireProgram("gcc")
    try:
        findNode()
    except BenchmarkError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    page = tmp_path / "page.md"
    page.write_text("# Page\n\n## Side by side\n\nStale.\n\n### Old\n\n## Method\n\nKept.\n")
    workloads = ",".join(WORKLOADS.keys() - {"big"})
    arguments = f"--runs 1 --seconds 0.2 --rooms 1 --room-size 20 --workloads {workloads} --write {page}"
    result = CliRunner().invoke(main, arguments.split())
    assert result.exit_code == 0, result.output
    text = page.read_text("utf-8")
    assert text.startswith("# Page\n\n## Side by side\n\n![")
    assert text.endswith("\n\n## Method\n\nKept.\n")
    assert "Stale" not in text and "### Old" not in text
    assert re.search(r"\| Reynard \| Colyseus \| Socket.IO \| C relay \|", result.output)
    titles = {target.title for target in TARGETS + BOUNDS if target.workload != "big"}
    assert all(title in result.output for title in titles)
    assert all(target.title in text for target in TARGETS if target.workload != "big")
    assert titles <= set(ElementTree.parse(tmp_path / "comparison.svg").getroot().itertext())


def test_targetsAreJudgedByMediansInTheRightDirection():
    def runs(joins, memory):
        return [
            [Figure("Joins a second", joins * n, ""), Figure("Memory per connection", memory, "")] for n in (1, 2, 9)
        ]

    table = targetTable({"crowd": {"reynard": runs(500, 6), "colyseus": runs(200, 18)}})
    assert [[cell.strip() for cell in line.split("|")[2:-1]] for line in table.splitlines()[2:]] == [
        ["6", "18", "3.00", "4", "**missed**"],
        ["1,000", "400", "2.50", "2", "met"],
    ]


def arenaRuns(sent, cpu, ticks=30, server="reynard"):
    figures = {"Sent to each client": sent, "Server CPU": cpu, TICKS: ticks}
    return {server: [[Figure(label, value, "") for label, value in figures.items()]]}


def test_whatIsSavedByLosingTicksMeetsNoTarget():
    theirs = arenaRuns(9, 90, server="colyseus")
    assert targetTable({"arena400": arenaRuns(1, 10) | theirs}).count(" met ") == 2
    assert targetTable({"arena400": arenaRuns(1, 10, ticks=20) | theirs}).count("too few ticks") == 2
    assert drawChart({"arena400": arenaRuns(1, 10, ticks=20) | theirs}).count("lost ticks") == 2
    assert boundTable({"arena100": arenaRuns(2, 10), "tenfold": arenaRuns(1, 20, ticks=20)}).count("too few ticks") == 2


def test_boundsAreJudgedAloneOrAgainstTheirBaseline():
    table = boundTable({"arena100": arenaRuns(2, 10), "tenfold": arenaRuns(3, 25), "arena400": arenaRuns(4, 99, 28)})
    assert [[cell.strip() for cell in line.split("|")[2:-1]] for line in table.splitlines()[2:]] == [
        ["3, or 1.50 times `arena100`", "at most 1.05 times", "**missed**"],
        ["25, or 2.50 times `arena100`", "at most 10 times", "met"],
        ["28", "at least 29.7", "**missed**"],
    ]
    assert boundTable({"tenfold": arenaRuns(3, 25)}) == ""


@contextmanager
def cheatingRelay(cheat):
    """One room in the relay's dialect. `cheat(seat, pixels)` gives what a member gets of each four pixels."""
    members, pixels, lock = [], [], threading.Lock()

    def relay(connection):
        members.append(connection)
        connection.send("room 0")
        with suppress(ConnectionClosed):
            for pixel in connection:
                with lock:
                    pixels.append(pixel)
                    for seat, member in enumerate(members if len(pixels) % 4 == 0 else ()):
                        for message in cheat(seat, pixels[-4:]):
                            member.send(message)

    with serve(relay, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Server("relay", os.getpid(), server.socket.getsockname()[1])


def paintFour(cheat, buildFolder, patience=10):
    scene = Scene("pixels", 2, 2)
    with cheatingRelay(cheat) as server, driving(server, scene, buildFolder, patience) as driver:
        driver.join(2)
        step = driver.paced(100, 0.02)
        # A surplus delivery that comes late is caught in the next step.
        driver.idle(0.1)
        return step


def test_anHonestServerPasses(buildFolder):
    assert paintFour(lambda seat, pixels: pixels, buildFolder).deliveries == 8


@pytest.mark.parametrize(
    "cheat",
    [
        pytest.param(lambda seat, pixels: pixels[1:], id="drops for all"),
        pytest.param(lambda seat, pixels: [pixel.replace('"y":0', '"y":9') for pixel in pixels], id="alters for all"),
        pytest.param(lambda seat, pixels: [pixel + " " * seat for pixel in pixels], id="alters for one"),
        pytest.param(lambda seat, pixels: pixels + pixels[-1:] * seat, id="repeats"),
        pytest.param(lambda seat, pixels: pixels[::-1], id="reorders a painter's pixels"),
        # Either order keeps each painter's own, but the members disagree.
        pytest.param(
            lambda seat, pixels: sorted(pixels, key=lambda pixel: '"x":0,' in pixel, reverse=seat),
            id="reorders for one",
        ),
    ],
)
def test_aWrongDeliveryVoidsTheRun(cheat, buildFolder):
    with pytest.raises(BenchmarkError, match="wrong delivery"):
        paintFour(cheat, buildFolder)


def test_aLostLastDeliveryVoidsTheRun(buildFolder):
    with pytest.raises(BenchmarkError, match="1 deliveries never came"):
        paintFour(lambda seat, pixels: pixels[: 4 - seat], buildFolder, patience=1)
