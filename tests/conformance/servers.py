"""The real servers on which one file's scenarios run: a single one, or the nodes of a cluster."""

import json
import signal
import time
from contextlib import ExitStack
from pathlib import Path

from ruamel.yaml import YAML

from support.cluster import Cluster, readiness
from support.ports import HeldPort
from support.processes import ServerProcess, addAdmin

GAMES = Path(__file__).with_name("games")


class Servers(ExitStack):
    def __init__(self, folder, zones, nodes=None, admin=None):
        """`zones` maps each zone's name to that of its model in games/server.yaml."""
        super().__init__()
        self.byName, self._cluster, self._down = {}, None, set()
        for module in GAMES.glob("*.py"):
            (folder / module.name).symlink_to(module)
        keys = YAML(typ="safe").load(GAMES / "server.yaml")
        keys["zones"] = {name: keys["zones"][model] for name, model in zones.items()}
        (config := folder / "server.yaml").write_text(json.dumps(keys))
        with ExitStack() as starting:
            starting.push(self)
            if nodes:
                self._cluster = self.enter_context(Cluster(folder, config, size=0, drainTime=60, requestTimeout=1))
                self.addNodes(nodes)
            else:
                self.byName["server"] = ServerProcess(config, "--data", folder / "data", cwd=folder)
                self.callback(self.byName["server"].kill)
            if admin:
                addAdmin(admin, folder / "data")
            starting.pop_all()

    def addNodes(self, nodes):
        for name, options in nodes.items():
            keys = json.loads(self._cluster.config.read_text())
            if not options.get("tcp", True):
                del keys["listen"]
            if not options.get("isReachable", True):
                # Bound but not listening, so it refuses every connection.
                self.callback((nobody := HeldPort()).close)
                keys["cluster"]["publicUrl"] = f"ws://127.0.0.1:{nobody.number}/ws"
            (config := self._cluster.folder / f"{name}.yaml").write_text(json.dumps(keys))
            self.byName[name] = ServerProcess(config, "--data", self._cluster.data, cwd=self._cluster.folder)
            self._cluster.nodes.append(self.byName[name])

    def act(self, action, name):
        server = self.byName[name]
        match action:
            case "start":
                server.start()
                self._down.remove(name)
                return
            case "stop":
                server.stop()
            case "kill":
                server.kill()
            case "freeze" if self._cluster:
                self._cluster.pause(server)
            case "freeze":
                server.process.send_signal(signal.SIGSTOP)
            case "thaw":
                server.process.send_signal(signal.SIGCONT)
                self._down.remove(name)
                return
            case "drain":
                server.process.terminate()
                while "draining" not in readiness(server):
                    time.sleep(0.02)
            case _:
                raise ValueError(f"A server cannot {action}.")
        self._down.add(name)

    def restore(self):
        """Before a scenario: a single server runs again, and a node that was struck is gone."""
        while self._down:
            server = self.byName[self._down.pop()]
            server.kill()
            if not self._cluster:
                server.start()

    def takeTracebacks(self):
        """The output, since the last time, of each server that has printed one."""
        outputs = [server.output for server in self.byName.values()]
        for server in self.byName.values():
            server.output = ""
        return [output for output in outputs if "Traceback" in output]
