"""Runs the samples of the README and docs/.

The words after a block's opening fence say how it is run. A block that fits none of these fails:

    LANGUAGE file=NAME     Written into a folder with the page's other files. Python is imported and its extensions
                           verified, test_*.py goes to pytest, YAML is served in memory, and JavaScript runs in Node
                           against the page's server.yaml. YAML that is also marked `broken` must be refused.
                           What is under web/ needs a browser, and so a test that PLAYED_IN_A_BROWSER names.
    LANGUAGE excerpt=PATH  Must be whole lines of that file of the repository, which has tests of its own.
    sh                     Each line runs in that folder. An `output` block after it is what the lines must print.
    conversation           Played against the demo.
"""

import importlib.util
import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys
import typing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import attrs
import pytest
from websockets.sync.client import connect

from reynard import RoomExtension, ZoneExtension
from reynard.config import ConfigError
from reynard.loading.classinfo import specOf
from reynard.testing import MemoryServer
from support.certificates import Certificates
from support.pages import WRITTEN_PAGES, Sample, prose, samplesOf, writeFiles
from support.processes import ROOT
from support.programs import requireProgram

TESTED_ELSEWHERE = {
    "docs/reference/browser-client.md": "tests/browser/test_client_manual.py",
    "docs/reference/python-client.md": "tests/client/test_manual.py",
    "pip install . pytest": "tests/test_packaging.py",
}
PLAYED_IN_A_BROWSER = {
    "docs/reference/page-kit.md": "tests/browser/test_client_manual.py",
    "docs/tutorial.md": "tests/browser/test_guide_pages.py",
    "docs/guides/hidden-cards.md": "tests/browser/test_guide_pages.py",
    "docs/guides/turn-timer.md": "tests/browser/test_guide_pages.py",
    "docs/guides/website-login.md": "tests/browser/test_guide_pages.py",
    "docs/guides/from-smartfoxserver.md": "tests/docs/test_guides.py",
    "docs/guides/typescript.md": "tests/gametypes/test_types.py",
    "docs/guides/real-time-game.md": "tests/browser/test_realtime_guide.py",
}

# What the pages ask their reader to set. Nothing connects to these.
ENVIRONMENT = {
    "LOGIN_SECRET": "0123456789abcdef" * 2,
    "DATABASE_URL": "postgresql://127.0.0.1/game",
    "REDIS_URL": "redis://127.0.0.1",
    "NODE_HOST": "one.example.com",
}
SAMPLES = [sample for page in WRITTEN_PAGES if page not in TESTED_ELSEWHERE for sample in samplesOf(page)]


def run(*command, cwd):
    return subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=150
    )


def succeed(*command, cwd):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stdout
    return result.stdout


def matches(expected, actual):
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and all(matches(expected[key], actual[key]) for key in expected)
    return expected == "..." or expected == actual


@attrs.define
class Runner:
    sample: Sample
    folder: Path
    serve: typing.Callable
    monkeypatch: pytest.MonkeyPatch

    def choose(self):
        match self.sample.language, sorted(self.sample.marks):
            case _, ["excerpt"]:
                return self.excerpt
            case "html" | "js" | "ts", ["file"] if self.sample.marks["file"].startswith("web/"):
                return self.webFile
            case "python", ["file"]:
                return self.pytest if self.file.name.startswith("test_") else self.python
            case "yaml", ["file"]:
                return self.yaml
            case "yaml", ["broken", "file"]:
                return self.brokenYaml
            case "js", ["file"]:
                return self.javascript
            case "sh", []:
                return self.shell
            case "conversation", []:
                return self.conversation
        return None

    @property
    def file(self):
        return self.folder / self.sample.marks["file"]

    def excerpt(self):
        assert "\n" + self.sample.text in "\n" + (ROOT / self.sample.marks["excerpt"]).read_text("utf-8")

    def webFile(self):
        assert self.file.name in (ROOT / PLAYED_IN_A_BROWSER[self.sample.page]).read_text("utf-8")

    def python(self):
        self.monkeypatch.syspath_prepend(self.folder)
        spec = importlib.util.spec_from_file_location("sample", self.file)
        module = importlib.util.module_from_spec(spec)
        self.monkeypatch.setitem(sys.modules, "sample", module)
        spec.loader.exec_module(module)
        for _, cls in inspect.getmembers(module, inspect.isclass):
            if issubclass(cls, RoomExtension | ZoneExtension) and cls.__module__ == "sample":
                specOf(cls)

    def pytest(self):
        # In this process, since a new one would spend a second on its imports.
        self.monkeypatch.chdir(self.folder)
        self.monkeypatch.syspath_prepend(self.folder)
        self.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        self.monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
        options = ["-p", "reynard.testing.plugin", "--capture=no", f"--basetemp={self.folder / 'temporary'}"]
        assert pytest.main([*options, self.file.name]) == pytest.ExitCode.OK

    def yaml(self):
        if "tls:" in self.sample.text:
            Certificates(self.folder)
        with MemoryServer(self.file) as server:
            assert server.errors == []

    def brokenYaml(self):
        with pytest.raises(ConfigError):
            MemoryServer(self.file)

    def javascript(self):
        node = requireProgram("node")
        server = self.serve(self.folder / "server.yaml")
        shutil.copy(ROOT / "framework/reynard/client/reynard.js", self.folder / "reynard.mjs")
        page = f"globalThis.location = {{ href: {json.dumps(server.url)} }};"
        code = self.sample.text.replace('"../reynard.js"', '"./reynard.mjs"')
        (self.folder / "page.mjs").write_text(f"{page}\n{code}\nprocess.exit(0);", "utf-8")
        hasWebSocket = succeed(node, "--print", "typeof WebSocket", cwd=self.folder).strip() == "function"
        succeed(node, *([] if hasWebSocket else ["--experimental-websocket"]), "page.mjs", cwd=self.folder)

    def shell(self):
        if "examples" in self.sample.text:
            shutil.copytree(ROOT / "examples", self.folder / "examples", ignore=shutil.ignore_patterns("__pycache__"))
        printed = "".join(self.command(shlex.split(line, comments=True)) for line in self.sample.text.splitlines())
        assert self.sample.output in (None, printed)

    def command(self, words):
        match words:
            case _ if not words or shlex.join(words) in TESTED_ELSEWHERE:
                return ""
            case ["make", *_]:
                # For real, these would install packages and run this very test.
                return succeed(requireProgram("make"), "--dry-run", *words[1:], cwd=ROOT)
            case ["reynard", "serve", *arguments]:
                with build_opener(ProxyHandler({})).open(self.serve(*arguments).url, timeout=60) as gameList:
                    assert b'/">' in gameList.read(), "The server lists no game with a page"
                return ""
            case ["reynard" | "pytest" as program, *arguments]:
                command = [Path(sys.executable).with_name(program), *arguments]
                if self.sample.output is None:
                    return succeed(*command, cwd=self.folder)
                return run(*command, cwd=self.folder).stdout
        raise AssertionError(f"Nothing knows how to run {shlex.join(words)!r}")

    def conversation(self):
        with connect(self.serve().wsUrl, proxy=None) as socket:
            for line in self.sample.text.splitlines():
                way, message = line.split(" ", 1)
                if way == ">":
                    socket.send(message)
                else:
                    received = json.loads(socket.recv(60))
                    assert way == "<" and matches(json.loads(message), received), f"{received} came for {line}"


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_the_sample_runs(sample, tmp_path, serve, monkeypatch):
    writeFiles(sample.page, tmp_path)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    check = Runner(sample, tmp_path, serve, monkeypatch).choose()
    assert check, f"Nothing runs the block at {sample}. Mark it as the top of this file describes"
    try:
        check()
    finally:
        # Another page may have a module of the same name.
        for file in tmp_path.glob("*.py"):
            if getattr(sys.modules.get(file.stem), "__file__", None) == str(file):
                del sys.modules[file.stem]


@pytest.mark.parametrize("page", WRITTEN_PAGES)
def test_no_code_hides_outside_a_fenced_block(page):
    assert re.findall(r"```.*|~~~.*|<pre.*|\n\n(?: {4}|\t).*", prose(page)) == []


def test_what_is_left_to_other_tests_has_them():
    assert [test for test in TESTED_ELSEWHERE.values() if not (ROOT / test).is_file()] == []
