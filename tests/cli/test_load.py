import io
import itertools
import re
import signal
import socket
import subprocess

import pytest
from rich.console import Console

from reynard.cli.load.display import progressOf
from reynard.cli.load.report import printReport
from reynard.cli.load.run import LoadRun
from reynard.cli.load.scenario import paint
from reynard.cli.load.session import Plan
from reynard.cli.load.tally import MAX_KINDS, Durations, Tally, Totals
from support.forking import ForkedProcess
from support.processes import REYNARD, ROOT, ServerProcess

GAME = """\
import asyncio
from reynard import Refusal, User, ZoneExtension, command

class Game(ZoneExtension):
    @command
    def echo(self, user: User) -> None:
        self.api.sendResponse("echo", {}, user)

    @command
    def refuse(self, user: User) -> None:
        raise Refusal("notNow", "[red]Later\\x1b[2J")

    @command
    async def stall(self, user: User) -> None:
        await asyncio.sleep(5)
"""
YAML = """\
listen: {tcp: 0}
zones:
  pixel: {extensions: {a: {use: pixelBoard}}}
  game: {extensions: {a: {use: game.py:Game}}}
"""
HEAD = "import asyncio, contextlib, time\n\nasync def play(client, number):\n    await client.login('game')\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("load")
    (folder / "game.py").write_text(GAME)
    (folder / "server.yaml").write_text(YAML)
    server = ServerProcess(folder / "server.yaml", cwd=folder)
    yield server
    server.stop()


@pytest.fixture
def start(tmp_path):
    started = []

    def startLoad(url, *options, body=None):
        """The lines of `body` are from line 5 of players.py."""
        (folder := tmp_path / str(len(started))).mkdir()
        if body is not None:
            (folder / "players.py").write_text(HEAD + "".join(f"    {line}\n" for line in body))
            options = ("--scenario", "players.py:play", *options)
        started.append(ForkedProcess(["load", url, "--clients", "3", *options], folder))
        return started[-1]

    yield startLoad
    for process in started:
        process.kill()
        process.stdout.close()


def outcome(process):
    output = process.stdout.read()
    assert "Traceback" not in output
    return process.wait(60), output


def test_the_pixel_board_is_painted_by_default(server, start):
    status, output = outcome(start(server.url, "--seconds", "1.5"))
    assert status == 0, output
    assert re.search(r"^ +\d+ s  3 clients .* requests/s", output, re.M)
    assert re.search(r"^call upd +[1-9]\d*( +\d+\.\d){4}$", output, re.M)
    assert "3 of 3 clients connected" in output and "Errors: 0" in output


def test_everything_is_counted_and_the_run_ends_with_its_scenarios(server, start):
    body = ["await client.send('echo')", "for _ in range(number + 1): await client.call('echo')"]
    status, output = outcome(start(server.tcpUrl, "--seconds", "1000", body=body))
    assert status == 0, output
    assert "Requests: 9 answered, 3 sent without asking for an answer. Messages received: 9." in output, output
    assert re.search(r"^call echo +6 ", output, re.M)


def test_the_sample_scenario_plays(server, start):
    scenario = f"{ROOT}/examples/load_scenario.py:chat"
    status, output = outcome(start(server.url, "--seconds", "0.5", "--scenario", scenario))
    assert (status, "publicMessage" in output) == (0, True), output


@pytest.mark.parametrize(
    ("body", "options", "error"),
    [
        (["await client.call('refuse')"], [], r"3 notNow, such as: call refuse: \[red\]Later \[2J"),
        (["with contextlib.suppress(Exception): await client.call('refuse')"], [], "3 notNow"),
        (["await client.send('refuse')", "await client.call('echo')"], [], "3 notNow, such as: send"),
        (["await client.call('refuse')"], ["--expect", "notNow"], "3 notNow, such as: .*players.py:5"),
        (["{}['nope']"], [], "3 KeyError, such as: .*players.py:5: 'nope'"),
        (["raise SystemExit"], [], "3 SystemExit"),
        (["client.onMessage('echo', lambda _: 1 / 0)", "await client.call('echo')"], [], "3 ZeroDivisionError"),
        (["await client.call('stall')"], ["--seconds", "0.5", "--timeout", "1"], "3 timeout, such as: call stall"),
    ],
)
def test_errors_are_counted_once_by_kind(server, start, body, options, error):
    status, output = outcome(start(server.url, *options, body=body))
    assert status == 1 and re.search(f"Errors: 3\n  {error}", output), output


def test_an_expected_refusal_is_no_error(server, start):
    body = ["with contextlib.suppress(Exception): await client.call('refuse')"]
    status, output = outcome(start(server.url, "--expect", "notNow", body=body))
    assert (status, "Errors: 0" in output) == (0, True)


def test_scenarios_that_never_end_do_not_hold_up_the_report(server, start):
    deaf = ["while True:", "    with contextlib.suppress(BaseException): await asyncio.sleep(9)"]
    runs = [
        (["await client.nextMessage('never')"], 0, "3 clients had long stopped .* at .*players.py:5"),
        (deaf, 1, "3 scenarioHung, such as: .*players.py:6"),
        (["time.sleep(1000)"], 1, "1 scenarioBlocked, such as: .*players.py:5"),
    ]
    processes = [start(server.url, "--seconds", "1", "--timeout", "2", body=body) for body, _, _ in runs]
    for process, (_, expected, words) in zip(processes, runs, strict=True):
        status, output = outcome(process)
        assert status == expected and re.search(words, output), output


def test_ctrl_c_ends_with_a_report(server, start):
    process = start(server.url, "--seconds", "1000", body=["print('in', flush=True)", "await asyncio.sleep(1000)"])
    assert process.stdout.readline() == "in\n"
    process.send_signal(signal.SIGINT)
    status, output = outcome(process)
    assert (status, "Interrupted after" in output, "Errors: 0" in output) == (130, True, True)


def test_a_lost_server_is_one_error_a_client(serve, start, tmp_path):
    (tmp_path / "server.yaml").write_text("zones: {game: }")
    server = serve(tmp_path / "server.yaml")
    body = ["print('in', flush=True)", "while True: await client.getRoomList()"]
    process = start(server.url, "--seconds", "1000", body=body)
    assert len(list(itertools.islice((line for line in process.stdout if line == "in\n"), 3))) == 3
    server.kill()
    status, output = outcome(process)
    assert status == 1 and "Errors: 3\n" in output and "connectionLost" in output, output


def test_the_url_of_a_page_is_explained(server, start):
    status, output = outcome(start(f"{server.url}/pixel/"))
    assert (status, "without the path of a page" in output) == (1, True), output


def test_a_server_without_the_pixel_board_needs_a_scenario(serve, start, tmp_path):
    (tmp_path / "server.yaml").write_text("zones: {mine: {}}")
    status, output = outcome(start(serve(tmp_path / "server.yaml").url))
    assert (status, "Give a scenario for your own game." in output) == (1, True), output


def test_a_port_that_does_not_listen_is_one_message(start):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, output = outcome(start(f"127.0.0.1:{unused.getsockname()[1]}"))
    assert (status, output.count("Could not connect to http://127.0.0.1:"), "Latency" in output) == (1, 1, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scenario", "players.py"], "takes a file and a function"),
        (["--scenario", "gone.py:play"], "there is no Python file"),
        (["--scenario", "players.py:pley"], "has no function called 'pley'"),
        (["--scenario", "players.py:time"], "async def time(client, number)"),
        (["--seconds", "nan"], "not a number of seconds"),
        (["--clients", "1000000"], "not in the range"),
    ],
)
def test_bad_options_are_explained(server, start, options, cause):
    status, output = outcome(start(server.url, *options, body=[]))
    assert status != 0 and cause in output, output


def test_too_few_descriptors_are_explained_before_the_run(server):
    command = ["sh", "-c", 'ulimit -n 100 && exec "$@"', "sh", REYNARD, "load", server.url, "--clients", "200"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, "need 264 open files, and this process may have 100" in result.stderr) == (1, True)


def test_percentiles_are_within_a_percent_in_bounded_memory():
    durations = Durations()
    for number in range(1, 50_001):
        durations.add(number / 10_000)
    assert [durations.percentile(each) for each in (50, 99, 100)] == pytest.approx([2.5, 4.95, 5], rel=0.01)
    assert len(durations._buckets) < 1200


def test_the_kinds_of_requests_and_errors_are_bounded():
    tally = Tally()
    for number in range(1000):
        tally.timed(str(number), 1)
        tally.failed(str(number), "")
    assert (len(tally.byName), len(tally.errors), tally.errorCount) == (MAX_KINDS + 1, MAX_KINDS + 1, 1000)


@pytest.mark.parametrize(("cpu", "lag", "isNamed"), [(3, 0.001, False), (9.5, 0.001, True), (3, 0.1, True)])
def test_a_busy_or_late_generator_is_named(cpu, lag, isNamed):
    crowd, text = LoadRun(Plan("unused", 1, 10, 2, 1), paint), io.StringIO()
    crowd.ranOutOfTime, crowd.atFullLoad, crowd.atEnd = True, Totals(2, 50, 0, 0, 0), Totals(12, 950, 100, 300, cpu)
    crowd.tally.lag.add(lag)
    printReport(crowd, Console(file=text, width=200), wasInterrupted=False)
    assert "after the ramp: 100 requests/s, 30 messages/s" in text.getvalue()
    assert ("was a bottleneck" in text.getvalue()) == isNamed


def test_a_terminal_gets_a_bar():
    crowd, text = LoadRun(Plan("unused", 7, 10, 0, 1), paint), io.StringIO()
    with progressOf(crowd, Console(file=text, force_terminal=True, force_interactive=True, _environ={})) as show:
        crowd.tally.online = 7
        crowd.beganAt -= 5
        show()
    assert "━" in text.getvalue() and "7 clients" in text.getvalue()
