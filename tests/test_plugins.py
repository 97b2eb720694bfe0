"""Finding protocols and stores, and what a bad one is told."""

import json
import os
import socket
from importlib.metadata import EntryPoint
from typing import Any

import attrs
import pytest

from reynard import ConfigError, plugins
from reynard.config import configFromDict
from reynard.interfaces import IProtocolPlugin
from reynard.plugins import PluginError, loadPlugin
from reynard.protocols import Interpreter, ProtocolPlugin, delimitedPort
from reynard.store import StoreError
from reynard.store.location import makeStore
from reynard.store.memory import MemoryStore
from support.processes import runReynard

PORT = delimitedPort("Test", Interpreter)
OWN = """
import attrs
from reynard.protocols import Interpreter, Port, ProtocolPlugin, delimitedPort
from reynard.store.memory import MemoryStore

@attrs.frozen
class Options:
    greeting: str = "hello"

def connector(context):
    class Echo(Interpreter):
        def translate(self, message):
            self.connection.send(f"{context.section('echo').greeting}\\n{message.decode()}".encode())

    return delimitedPort("Echo", Echo).makeConnector(context)

plugin = ProtocolPlugin(ports={"echo": Port("Echo", connector)}, sections={"echo": Options})

class Store(MemoryStore):
    def __init__(self, url, loop, isVisitor):
        super().__init__(loop)
"""


@attrs.frozen
class Required:
    value: Any


@attrs.frozen
class Empty:
    pass


def test_use_lines_bring_a_protocol_and_a_store_from_a_file(serve, tmp_path):
    def configure(greeting):
        used = {"protocols": {"echo": {"use": "own.py:plugin"}}, "stores": {"own": {"use": "own.py:Store"}}}
        keys = {"plugins": used, "store": "own://", "listen": {"echo": 0}, "echo": {"greeting": greeting}}
        config.write_text(json.dumps({**keys, "zones": {"z": {}}}))

    (config := tmp_path / "game" / "server.yaml").parent.mkdir()
    (config.parent / "own.py").write_text(OWN)
    configure("hi")
    server = serve(config)
    port = int(server.waitFor(r"echo clients connect to echo://127.0.0.1:(\d+)")[1])
    with socket.create_connection(("127.0.0.1", port), 30) as client, client.makefile("rb") as lines:
        client.sendall(b"fox\n")
        assert lines.readline() == b"hi fox\n", "A delimiter inside a message becomes a space"
        configure("ho")
        assert "restart" not in server.reload()
        client.sendall(b"fox\n")
        assert lines.readline() == b"ho fox\n"
    assert not list(tmp_path.rglob("*.sqlite"))
    assert runReynard("check", config).returncode == 0
    assert "uses another kind" in runReynard("backup", tmp_path / "copy", "--config", config).stderr


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        ("nowhere.py:plugin", "plugins.protocols.own.use: .* FileNotFoundError"),
        ("json:plugin", "has no attribute 'plugin'"),
        ("json", "such as lines.py:plugin"),
        ("json:dumps", "(?s)IProtocolPlugin.*ports"),
        (ProtocolPlugin, "expected an instance"),
        (ProtocolPlugin(ports=[PORT]), "ports must be a dict"),
        (ProtocolPlugin(ports={"own": Interpreter}), "must be a Port"),
        (ProtocolPlugin(ports={"my port": PORT}), "needs a key of the form"),
        (ProtocolPlugin(ports={"http": PORT}), "taken by the server"),
        (ProtocolPlugin(ports={"tcp": PORT}), "taken by another protocol"),
        (ProtocolPlugin(paths={"admin/login": print}), "taken by the server"),
        (ProtocolPlugin(paths={"Game/socket": print}), "a zone cannot have that name"),
        (ProtocolPlugin(sections={"own": Required}), "all have defaults"),
        (ProtocolPlugin(sections={"limits": Empty}), "one of the server's own"),
    ],
)
def test_a_bad_protocol_is_refused_with_its_cause(use, cause):
    with pytest.raises(ConfigError, match=cause):
        configFromDict({"plugins": {"protocols": {"own": {"use": use}}}, "zones": {"game": {}}})


def test_tls_covers_the_listener_of_a_plugin_by_default(certificates, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    used = {"protocols": {"own": {"use": ProtocolPlugin(ports={"own": PORT})}}}
    config = configFromDict({"plugins": used, "tls": certificates.keys, "zones": {"z": {}}})
    assert "own" in config.keys.tls.listeners


def test_a_bad_store_is_refused_with_its_cause():
    with pytest.raises(ConfigError, match=r"(?s)plugins\.stores\.own\.use: .*IStore"):
        configFromDict({"plugins": {"stores": {"own": {"use": Empty}}}, "zones": {"z": {}}})
    with pytest.raises(StoreError, match=r"must take \(url, loop, isVisitor\)"):
        makeStore("own://", None, classes={"own": MemoryStore})
    with pytest.raises(StoreError, match="A cluster cannot use"):
        makeStore("own://", None, "node", classes={"own": MemoryStore})


@pytest.mark.parametrize(
    ("targets", "cause"), [(["a:b", "c:d"], "Several .* a:b, c:d"), (["nowhere:b"], "No module named 'nowhere'")]
)
def test_a_bad_entry_point_is_refused_with_its_cause(monkeypatch, targets, cause):
    monkeypatch.setattr(plugins, "entryPoints", lambda group: [EntryPoint("own", each, group) for each in targets])
    with pytest.raises(PluginError, match=cause):
        loadPlugin("reynard.protocols", "own", IProtocolPlugin)


def test_a_package_that_is_installed_while_the_server_runs_is_found(tmp_path, monkeypatch):
    # The system's clock may not tick between this and the install.
    os.utime(tmp_path, (0, 0))
    monkeypatch.syspath_prepend(tmp_path)
    assert "late" not in plugins.pluginNames("reynard.extensions")
    (tmp_path / "late-1.dist-info").mkdir()
    (tmp_path / "late-1.dist-info/entry_points.txt").write_text("[reynard.extensions]\nlate = late:Lobby\n")
    assert "late" in plugins.pluginNames("reynard.extensions")
