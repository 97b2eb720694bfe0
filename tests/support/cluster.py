"""Real nodes on a Redis server of their own, and Python clients for them."""

import asyncio
import functools
import json
import signal
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from ruamel.yaml import YAML

from reynard.client import Refusal, connect
from reynard.store.urls import embeddedFile

from .http import fetch
from .processes import ServerProcess
from .programs import requireProgram
from .redis import RedisServer


class Cluster:
    """`config` is a YAML file without `cluster`, whose extensions lie beside it or are installed."""

    def __init__(self, folder, config, size=2, store=None, limits=None, drainTime=0, **options):
        self.folder = Path(tempfile.mkdtemp(prefix="cluster-", dir=folder))
        self.redis = RedisServer(self.folder, requireProgram("redis-server"))
        self.nodes, self.clients = [], []
        self.config, self.data = self.folder / "server.yaml", self.folder / "data"
        self._size, self._sqliteFile = size, embeddedFile(store or self.data)
        for module in Path(config).parent.glob("[!_]*.py"):
            (self.folder / module.name).symlink_to(module)
        keys = YAML(typ="safe").load(Path(config)) | {"store": store, "drainTime": drainTime}
        keys["limits"] = keys.get("limits", {}) | (limits or {})
        self.config.write_text(json.dumps(keys | {"cluster": {"redis": self.redis.url, "lease": 4, **options}}))

    def __enter__(self):
        self.redis.start()
        try:
            for _ in range(self._size):
                self.add()
        except BaseException:
            self.__exit__(Exception)
            raise
        return self

    def __exit__(self, error, *details):
        for node in self.nodes:
            node.kill()
        self.redis.stop()
        output = "\n".join(f"---- {node.wsUrl}\n{node.output}" for node in self.nodes)
        print(output)
        assert error or "Traceback" not in output

    def add(self):
        self.nodes.append(ServerProcess(self.config, "--data", self.data, cwd=self.folder))
        return self.nodes[-1]

    def pause(self, node):
        """Between two of its transactions. One that is frozen with SQLite's lock stops every node until it dies."""
        with ExitStack() as stack:
            if self._sqliteFile is not None:
                database = stack.enter_context(closing(sqlite3.connect(self._sqliteFile, 60, isolation_level=None)))
                database.execute("BEGIN IMMEDIATE")
            node.process.send_signal(signal.SIGSTOP)
            while "State:\tT" not in Path(f"/proc/{node.process.pid}/status").read_text():
                time.sleep(0.001)

    def proceed(self, node):
        node.process.send_signal(signal.SIGCONT)

    async def connect(self, node, **options):
        self.clients.append(client := await connect(node.wsUrl, **options))
        return client

    async def login(self, node, zone, nick=None, **credentials):
        client = await self.connect(node)
        await client.login(zone, nick, **credentials)
        return client

    async def register(self, node, zone, nick):
        client = await self.connect(node)
        await client.register(zone, nick, "password")
        return client

    async def closeClients(self):
        await asyncio.gather(*[self.clients.pop().close() for _ in list(self.clients)])


def readiness(node):
    return fetch(node, "/readyz").text.strip()


async def eventually(check, seconds=30):
    """Asks again until the answer is true, and gives it. `check` may be async, and may refuse with `unavailable`."""
    async with asyncio.timeout(seconds):
        while True:
            try:
                result = check()
                if result := await result if asyncio.iscoroutine(result) else result:
                    return result
            except Refusal as refusal:
                if refusal.code != "unavailable":
                    raise
            await asyncio.sleep(0.02)


async def refusalOf(request):
    try:
        await request
    except Refusal as refusal:
        return refusal.code
    return None


def running(test):
    """For an async test with the fixture `cluster`."""

    @functools.wraps(test)
    def run(cluster, **fixtures):
        async def main():
            try:
                await asyncio.wait_for(test(cluster=cluster, **fixtures), 90)
            finally:
                await cluster.closeClients()

        asyncio.run(main())

    return run
