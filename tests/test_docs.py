"""Runs the samples of the README and docs/, and holds the pages to the code.

The words after a block's opening fence say how it is run. A block that fits none of these fails:

    LANGUAGE file=NAME     Written into a folder with the page's other files. Python is imported and its extensions
                           verified, test_*.py goes to pytest, YAML is served in memory, and JavaScript runs in Node
                           against the page's server.yaml. YAML that is also marked `broken` must be refused.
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
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

import attrs
import pytest
from websockets.sync.client import connect

import reynard
from reynard import Refusal, RoomExtension, ZoneExtension
from reynard.cli.main import main, portOptions
from reynard.config import ConfigError
from reynard.config.cluster import ClusterOptions
from reynard.config.operations import AdminOptions, LogOptions, MetricsOptions
from reynard.config.plugins import fileSection, protocolsOf
from reynard.config.sections import ExtensionSection, RoomSection, zoneSection
from reynard.core.events import ROOM_EVENTS, ZONE_EVENTS, ExitReason
from reynard.core.limits.options import Limits
from reynard.core.roomoptions import Lifetime
from reynard.extension.api import RoomApi, ZoneApi
from reynard.features.accounts.feature import AccountOptions
from reynard.features.accounts.webtokens import JwtOptions
from reynard.features.friends.feature import FriendOptions
from reynard.features.matchmaking.options import GameOptions, MatchOptions
from reynard.features.moderation.feature import ModerationOptions
from reynard.features.moderation.flood import FloodOptions
from reynard.features.plugins import installedFeatures, requestsOf
from reynard.features.ratings.feature import RatingOptions
from reynard.loading.classinfo import specOf
from reynard.protocols.catalog import reservedNames
from reynard.protocols.smartfox import SmartFoxOptions
from reynard.testing import MemoryServer, ScriptedClient
from reynard.transports.proxies import ProxyOptions
from reynard.transports.tls import TlsOptions
from support.processes import ROOT
from support.programs import requireProgram

FENCED = re.compile(r"^[ >]*(`{3,}|~{3,})([^\n]*)\n(.*?)^[ >]*\1$", re.M | re.S)
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
TESTED_ELSEWHERE = {
    "docs/clients.md": "tests/client/test_manual.py",
    "pip install . pytest": "tests/test_packaging.py",
}


@attrs.define
class Sample:
    page: str
    line: int
    language: str
    marks: dict[str, str]
    text: str
    output: str | None = None

    def __str__(self):
        return f"{self.page}:{self.line}"


def samplesOf(page):
    samples = []
    for block in FENCED.finditer(PAGES[page]):
        language, *words = block[2].split() or [""]
        if language == "output" and samples and samples[-1].language == "sh" and samples[-1].output is None:
            samples[-1].output = block[3]
        else:
            line = PAGES[page].count("\n", 0, block.start()) + 1
            samples.append(Sample(page, line, language, dict(word.partition("=")[::2] for word in words), block[3]))
    return samples


SAMPLES = [sample for page in PAGES if page not in TESTED_ELSEWHERE for sample in samplesOf(page)]


def prose(page):
    return FENCED.sub("", PAGES[page])


def section(page, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", prose(page), re.M | re.S)[1]


def rows(text):
    """The cells of every table row that starts with code."""
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in text.splitlines() if line.startswith("| `")]


def codeIn(text):
    return re.findall(r"`([^`]+)`", text)


def entries(text):
    """The code in the first column of tables."""
    return [code.removeprefix("await ") for row in rows(text) for code in codeIn(row[0])]


def names(text):
    return {entry.partition("(")[0] for entry in entries(text)}


def publicNames(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def spell(cls, name):
    """A member as the pages write it: a method with its parameters, and without annotations."""
    member = getattr(cls, name, None)
    if not inspect.isfunction(member):
        return name
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()]
    return name + str(inspect.Signature(parameters[1:])).replace("'", '"').replace(", /", "")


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


def writeFiles(page, folder):
    files = [sample for sample in samplesOf(page) if "file" in sample.marks]
    for sample in files:
        with (folder / sample.marks["file"]).open("x", encoding="utf-8") as file:
            file.write(sample.text)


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

    def python(self):
        spec = importlib.util.spec_from_file_location("sample", self.file)
        module = importlib.util.module_from_spec(spec)
        self.monkeypatch.setitem(sys.modules, "sample", module)
        spec.loader.exec_module(module)
        for _, cls in inspect.getmembers(module, inspect.isclass):
            if issubclass(cls, RoomExtension | ZoneExtension) and cls.__module__ == "sample":
                specOf(cls)

    def pytest(self):
        succeed(sys.executable, "-m", "pytest", self.file, cwd=self.folder)

    def yaml(self):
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
        code = self.sample.text.replace('"/reynard.js"', '"./reynard.mjs"')
        (self.folder / "page.mjs").write_text(f"{page}\n{code}\nprocess.exit(0);", "utf-8")
        hasWebSocket = succeed(node, "--print", "typeof WebSocket", cwd=self.folder).strip() == "function"
        succeed(node, *([] if hasWebSocket else ["--experimental-websocket"]), "page.mjs", cwd=self.folder)

    def shell(self):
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
    check = Runner(sample, tmp_path, serve, monkeypatch).choose()
    assert check, f"Nothing runs the block at {sample}. Mark it as the top of this file describes"
    check()


@pytest.mark.parametrize("page", PAGES)
def test_no_code_hides_outside_a_fenced_block(page):
    assert re.findall(r"```.*|~~~.*|<pre.*|\n\n(?: {4}|\t).*", prose(page)) == []


def test_what_is_left_to_other_tests_has_them():
    assert [test for test in TESTED_ELSEWHERE.values() if not (ROOT / test).is_file()] == []


def test_the_tutorial_shows_the_whole_extension_in_order():
    path = "examples/tictactoe/tictactoe.py"
    source = (ROOT / path).read_text("utf-8")
    shown = "".join(sample.text for sample in samplesOf("docs/tutorial.md") if sample.marks.get("excerpt") == path)
    assert shown.split() == source.split()
    assert len(source.splitlines()) <= 75


@pytest.fixture
def sampleServer(tmp_path, reynardServer):
    def start(page, config):
        writeFiles(page, tmp_path)
        return reynardServer(tmp_path / config)

    return start


def test_the_dice_of_the_readme_stay_secret_until_they_are_revealed(sampleServer):
    server = sampleServer("README.md", "server.yaml")
    roller, watcher = server.join(), server.join()
    watcher.clear()
    roll = roller.call("roll", sides=20)
    with pytest.raises(Refusal, match="alreadyRolled"):
        roller.call("roll")
    assert watcher.received == []
    server.advance(30)
    assert watcher.state == {roller.key: roll}


def test_the_auction_sells_to_the_last_bidder_after_a_quiet_spell(sampleServer):
    server = sampleServer("docs/extensions.md", "auction.yaml")
    first, second = server.join("first"), server.join("second")
    first.call("bid", price=10)
    server.advance(4)
    with pytest.raises(Refusal, match="tooLow"):
        second.call("bid", price=10)
    second.call("bid", price=11)
    server.advance(5)
    assert first.messages("sold") == [{"to": "second", "price": 11}]


def test_the_word_game_does_its_outside_work(sampleServer, tmp_path):
    (tmp_path / "words.txt").write_text("fox\nvixen\n")
    server = sampleServer("docs/extensions.md", "words.yaml")
    player = server.join()
    assert [player.call("play", word=word) for word in ("fox", "xof", "vixen")] == [3, 3, 8]
    player.call("challenge", word="xof")
    assert player.messages("ruling") == [{"isValid": False}]


def test_the_bot_guesses_the_number(sampleServer):
    server = sampleServer("docs/extensions.md", "guessing.yaml")
    watcher = server.join()
    server.advance(10)
    assert watcher.state["low"] == watcher.state["high"] == server.extension("Den").state.secret


def test_the_doorman_checks_logins_joins_and_chat(sampleServer):
    server = sampleServer("docs/events.md", "club.yaml")
    with pytest.raises(Refusal, match="wrongPassword"):
        server.login()
    guest = server.login(password="change-me")
    with pytest.raises(Refusal, match="notAllowed"):
        guest.joinRoom("Green room")
    guest.joinMe()
    guest.publicMessage("GOOD EVENING")
    assert guest.messages("welcome") == [{"to": "Bar"}]
    assert guest.events("publicMessage")[0]["text"] == "Good evening"


def anchorsOf(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_resolves(page):
    def resolves(link):
        name, _, anchor = unquote(link).partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        return target.exists() and (not anchor or anchor in anchorsOf(target))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page))
    assert [link for link in links if not resolves(link)] == []


def test_the_readme_links_to_every_page():
    assert [page for page in PAGES if page != "README.md" and f"]({page})" not in PAGES["README.md"]] == []


def test_the_table_of_limits_has_every_limit_with_its_default():
    table = [(codeIn(row[0])[0], float(row[1])) for row in rows(prose("docs/limits.md"))]
    assert table == list(attrs.asdict(Limits()).items())


def test_every_name_that_the_package_exports_is_documented():
    text = "".join(PAGES[f"docs/{name}.md"] for name in ("extensions", "events", "features", "configuration"))
    events = {kind.__name__ for kind in ZONE_EVENTS.values()}
    assert [name for name in reynard.__all__ if name not in events and not re.search(rf"\b{name}\b", text)] == []


def test_the_api_is_documented_with_its_real_parameters():
    headings = ["Timers", "Outside work", "Messages", "Rooms", "Users", "Time, chance and storage"]
    documented = {entry for heading in headings for entry in entries(section("docs/extensions.md", heading))}
    documented |= set(tableOf("`api`"))
    lifetimes = {"lifetime", *typing.get_args(Lifetime)}
    assert documented - lifetimes == {spell(api, name) for api in (RoomApi, ZoneApi) for name in publicNames(api)}


def tableOf(title, page="features"):
    """The first column of the table whose first heading is `title`."""
    return entries(re.search(rf"^\| {title} \|.*\n((?:\|.*\n)+)", prose(f"docs/{page}.md"), re.M)[1])


@pytest.mark.parametrize("name", ["accounts", "friends", "matchmaking", "ratings", "moderation"])
def test_each_features_api_is_documented_with_its_real_parameters(name):
    cls = typing.get_type_hints(getattr(RoomApi, name).fget)["return"]
    assert set(tableOf(f"`api.{name}`")) == {spell(cls, member) for member in publicNames(cls)}


@pytest.mark.parametrize(
    ("title", "cls"),
    [
        ("`accounts`", AccountOptions),
        ("`jwt`", JwtOptions),
        ("`friends`", FriendOptions),
        ("`matchmaking`", MatchOptions),
        ("a game", GameOptions),
        ("`ratings`", RatingOptions),
        ("`moderation`", ModerationOptions),
        ("`flood`", FloodOptions),
    ],
)
def test_each_features_yaml_keys_are_those_of_its_table(title, cls):
    assert set(tableOf(f"Key of {title}")) == {field.name for field in attrs.fields(cls) if field.init}


@pytest.mark.parametrize(
    ("page", "key", "cls"),
    [
        ("admin", "admin", AdminOptions),
        ("cluster", "cluster", ClusterOptions),
        ("deployment", "proxies", ProxyOptions),
        ("deployment", "tls", TlsOptions),
        ("monitoring", "log", LogOptions),
        ("monitoring", "metrics", MetricsOptions),
        ("smartfox", "smartfox", SmartFoxOptions),
    ],
)
def test_each_top_level_sections_keys_are_those_of_its_table(page, key, cls):
    assert set(tableOf(f"Key of `{key}`", page)) == {field.name for field in attrs.fields(cls) if field.init}


def test_every_request_is_documented_with_its_keys():
    tables = re.findall(
        r"^\| `op` \|.*\n((?:\|.*\n)+)", prose("docs/protocol.md") + prose("docs/feature-requests.md"), re.M
    )
    keys = {op: set(codeIn(row[1])) for row in rows("".join(tables)) for op in codeIn(row[0])}
    requests = requestsOf(installedFeatures())
    assert keys.keys() == requests.keys()
    for op, kind in requests.items():
        assert set(kind.__struct_fields__) - {"arguments", "isExtLoose"} <= keys[op], op


def test_the_documented_members_of_zones_rooms_users_and_sessions_exist(reynardServer):
    server = reynardServer({"zones": {"test": {"rooms": {"Hall": {"autoJoin": True}}}}})
    server.join()
    [user] = server.zone().users
    for thing in (server.zone(), user.room, user, user.session):
        documented = set(entries(section("docs/extensions.md", type(thing).__name__)))
        assert documented
        assert documented <= {spell(type(thing), name) for name in publicNames(thing)}


@pytest.mark.parametrize(("cls", "internal"), [(MemoryServer, set()), (ScriptedClient, {"frameReceived", "cut"})])
def test_the_test_kit_is_documented_with_its_real_parameters(cls, internal):
    documented = set(entries(section("docs/testing.md", cls.__name__)))
    assert documented >= {spell(cls, name) for name in publicNames(cls) - internal}


def test_every_event_is_documented_with_its_fields_and_its_audience():
    text = section("docs/events.md", "Requests") + section("docs/events.md", "Notifications")
    table = {codeIn(row[0])[0]: (codeIn(row[1]), "room" in row[3]) for row in rows(text) if len(row) >= 4}
    assert table == {name: (list(attrs.fields_dict(kind)), name in ROOM_EVENTS) for name, kind in ZONE_EVENTS.items()}
    assert set(typing.get_args(ExitReason)) <= names(text)


@pytest.mark.parametrize(
    ("heading", "cls"),
    [("Configuration", fileSection(protocolsOf())), ("Zones", zoneSection()), ("Rooms", RoomSection)],
)
def test_the_yaml_keys_are_those_of_the_tables(heading, cls):
    assert names(section("docs/configuration.md", heading)) == set(attrs.fields_dict(cls))


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("Listen", ["http", *protocolsOf().ports, "admin"]),
        ("Extensions", attrs.fields_dict(ExtensionSection)),
        ("Zones", sorted(reservedNames(protocolsOf()))),
    ],
)
def test_the_other_yaml_keys_and_the_reserved_names_are_mentioned(heading, words):
    assert set(words) <= set(codeIn(section("docs/configuration.md", heading)))


def test_every_command_and_option_is_documented():
    words = {word for entry in entries(section("docs/configuration.md", "The command line")) for word in entry.split()}
    parameters = [each for command in (main, *main.commands.values()) for each in command.params] + portOptions()
    options = {name for each in parameters if not getattr(each, "hidden", False) for name in each.opts}
    assert {*main.commands, *(name for name in options if name.startswith("-"))} <= words
