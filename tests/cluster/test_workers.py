"""`reynard serve --workers`, with real processes."""

import asyncio
import contextlib
import json
import os
import re
import select
import signal
import socket
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import pytest

from reynard.app.workers import WorkerSlot
from reynard.cli.serve import _asWorker
from reynard.client import connect
from reynard.config import ConfigError, configFromDict
from support.cluster import readiness
from support.forking import ForkedProcess
from support.processes import ServerProcess
from support.programs import requireProgram
from support.redis import RedisServer

READY = r"Worker {} is process (\d+), on port (\d+)"


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path, requireProgram("redis-server")) as server:
        yield server


@pytest.fixture
def config(tmp_path, town):
    def write(**keys):
        rooms = {"Hall": {"autoJoin": True}}
        zones = {"town": {"extensions": {"town": {"use": "town.py:Town"}}, "rooms": rooms}}
        (file := tmp_path / "server.yaml").write_text(json.dumps({"zones": zones, **keys}))
        return file

    (tmp_path / "town.py").symlink_to(town.with_suffix(".py"))
    return write


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(*arguments):
        servers.append(ServerProcess(*arguments, "--data", tmp_path / "data", cwd=tmp_path))
        return servers[-1]

    yield start
    for server in servers:
        # This returns once no worker holds the output open any more.
        server.kill()
        assert "Traceback" not in server.output, server.output


def worker(server, number, since=0):
    pid, port = map(int, server.waitFor(READY.format(number), since).groups())
    return SimpleNamespace(pid=pid, port=port)


def run(folder, *arguments):
    process = ForkedProcess(list(map(str, arguments)), folder)
    try:
        with process.stdout as output:
            return process.wait(60), output.read()
    finally:
        process.kill()


def hasEnded(pid):
    with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(pid)) as process:
        return bool(select.select([process], [], [], 10)[0])
    return True


@pytest.mark.parametrize("store", ["embedded", "postgres"])
def test_a_match_outlives_a_rolling_restart_and_ctrl_c_stops_all(serve, config, redis, store, request):
    keys = {"store": request.getfixturevalue(store).newDatabase()} if store == "postgres" else {}
    server = serve(config(**keys), "--workers", 2, "--redis", redis.url)
    before = [worker(server, number) for number in (1, 2)]
    assert before[0].port == server.port != before[1].port
    assert server.output.count("#setup=") == 1

    async def play():
        client = await connect(f"ws://127.0.0.1:{before[1].port}/ws")
        await client.login("town", "Ada")
        assert await client.call("pid") == before[1].pid
        await client.joinRoom(await client.call("openTable", {"name": "Table"}))
        await client.call("move", {"text": "one"})
        server.process.send_signal(signal.SIGUSR2)
        await asyncio.to_thread(server.waitFor, "All workers have been restarted")
        assert (await asyncio.wait_for(client.call("read"), 30))["moves"] == ["one"]
        await client.close()

    mark = len(server.output)
    asyncio.run(play())
    after = [worker(server, number, mark) for number in (1, 2)]
    assert re.findall(r"Worker (\d) is", server.output[mark:]) == ["1", "2"]
    assert [each.port for each in after] == [each.port for each in before]
    assert not {each.pid for each in after} & {each.pid for each in before}
    assert os.getpgid(after[0].pid) != os.getpgid(server.process.pid)
    server.process.send_signal(signal.SIGHUP)
    server.waitFor("(?s)Reloaded.*Reloaded")
    assert server.stop(signal.SIGINT) == 0
    assert server.output.count("Reynard is ready") == 1
    assert "ERROR" not in server.output


def test_a_frozen_worker_comes_back_on_its_port_and_ends_with_its_supervisor(serve, config, redis):
    server = serve(config(cluster={"redis": redis.url, "lease": 2}, drainTime=100), "--workers", 1, "--latency", 2)
    server.waitFor("--latency is on")
    first, mark = worker(server, 1), len(server.output)
    os.kill(first.pid, signal.SIGSTOP)
    server.waitFor("Worker 1 starts again in .* was frozen for more than 2 seconds", mark)
    second = worker(server, 1, mark)
    assert (second.port, readiness(second)) == (first.port, "ready")
    # In spite of the time to drain.
    server.process.kill()
    assert hasEnded(second.pid)


def test_an_evicted_worker_keeps_its_post_and_drains_until_a_second_signal(serve, config, redis, tmp_path):
    server = serve(config(drainTime=100), "--workers", 1, "--redis", redis.url)
    only, mark = worker(server, 1), len(server.output)
    with contextlib.closing(sqlite3.connect(tmp_path / "data/store.sqlite", isolation_level=None)) as store:
        store.execute("DELETE FROM reynard_entries WHERE namespace = ?", [b":nodes"])
    assert worker(server, 1, mark) == only
    server.process.terminate()
    server.waitFor("Draining")
    # As systemd does.
    os.kill(only.pid, signal.SIGTERM)
    server.process.send_signal(signal.SIGHUP)
    server.waitFor("Reloaded")
    assert readiness(only) == "draining"
    assert server.stop() == 0


def test_a_port_in_use_stops_all_workers_with_one_message(config, redis, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        options = ["--workers", 2, "--redis", redis.url, "--port", 0, "--smartfox-port", port]
        status, output = run(tmp_path, "serve", config(drainTime=100), *options)
    assert (status, output.count(f"Cannot listen on 127.0.0.1:{port}")) == (1, 1)
    assert "Reynard is ready" not in output
    assert "Traceback" not in output


def test_a_cause_that_all_workers_share_is_shown_once(config, tmp_path):
    status, output = run(tmp_path, "serve", config(), "--workers", 2, "--port", 0)
    assert (status, output.count("--workers needs Redis")) == (1, 1)


def test_a_bad_redis_url_is_refused_without_its_password(tmp_path):
    status, output = run(tmp_path, "serve", "--redis", "http://:hunter2@127.0.0.1")
    assert (status, "expected a URL such as redis://" in output, "hunter2" in output) == (2, True, False)


def test_check_names_the_missing_package(config, tmp_path):
    code = "import runpy, sys; sys.modules['redis'] = None; runpy.run_module('reynard', run_name='__main__')"
    file = config(cluster={"redis": f"unix://{tmp_path}/redis"})
    result = subprocess.run([sys.executable, "-c", code, "check", file], capture_output=True, text=True)
    assert (result.returncode, "pip install 'reynard[cluster]'" in result.stderr) == (1, True)


def arranged(index, listen, **cluster):
    keys = {"listen": listen, "cluster": {"redis": "unix:///unused", **cluster}, "zones": {"z": {}}}
    return _asWorker(configFromDict(keys), WorkerSlot(index, -1, {}), 3)


def test_each_worker_takes_the_next_ports_and_only_the_first_spreads_and_serves_smartfox():
    first, last = (arranged(index, {"http": "8080", "tcp": "9340", "smartfox": "9339"}) for index in (0, 2))
    assert {key: where.port for key, where in first.listen.items()} == {"http": 8080, "tcp": 9340, "smartfox": 9339}
    assert {key: where.port for key, where in last.listen.items()} == {"http": 8082, "tcp": 9342}
    assert (first.keys.cluster.spread, last.keys.cluster.spread) == (True, False)


@pytest.mark.parametrize(
    ("listen", "cluster", "words"),
    [
        ({"http": "unix:/run/game"}, {}, "listen.http must be HOST:PORT"),
        ({"http": "8080", "tcp": "8082"}, {}, "listen.http takes 8082 too"),
        ({"http": "65534"}, {}, "at most 65535"),
        ({}, {"publicUrl": "ws://game.example/ws"}, "publicUrl must contain {port}"),
        ({}, {"publicTcpUrl": "tcp://game.example:9340"}, "publicTcpUrl must contain {port}"),
    ],
)
def test_addresses_that_workers_cannot_share_are_refused(listen, cluster, words):
    with pytest.raises(ConfigError, match=re.escape(words)):
        arranged(0, listen, **cluster)
