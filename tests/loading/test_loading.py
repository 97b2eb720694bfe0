import os
import random
import sys
import textwrap

import pytest

from reynard.config import ConfigError

HEADER = "import attrs\nfrom reynard import *\n"
GREETER = """
class Lobby(ZoneExtension):
    @command
    def greet(self, user):
        return WORD
"""


@pytest.fixture
def start(tmp_path, reynardServer):
    def write(files, use="game.py:Lobby", settings=""):
        for name, code in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(HEADER + textwrap.dedent(code))
        file = tmp_path / "server.yaml"
        file.write_text(
            f"zones:\n  z:\n    extensions:\n      main:\n        use: {use}\n        settings:\n{settings}"
        )
        return reynardServer(file)

    return write


@pytest.mark.parametrize(
    ("use", "files"),
    [
        ("game.py:Lobby", {"game.py": "WORD = 'hi'" + GREETER}),
        ("game:Lobby", {"game.py": "from words import WORD" + GREETER, "words.py": "WORD = 'hi'"}),
        ("game:Lobby", {"game/__init__.py": "from .words import WORD" + GREETER, "game/words.py": "WORD = 'hi'"}),
        ("game.main:Lobby", {"game/__init__.py": "WORD = 'hi'", "game/main.py": "from game import WORD" + GREETER}),
        ("a/game/main.py:Lobby", {"a/game/__init__.py": "WORD='hi'", "a/game/main.py": "from . import WORD" + GREETER}),
        ("./games/my-game.py:Lobby", {"games/my-game.py": "WORD = 'hi'" + GREETER}),
        ("random:Lobby", {"random/__init__.py": "import random\nWORD = random.choice(['hi'])" + GREETER}),
    ],
)
def test_extensions_load_from_files_and_packages(start, use, files):
    assert start(files, use).login().call("greet") == "hi"
    assert __import__("random") is random


@pytest.mark.parametrize("use", ["reynard.games.pixel_board:Lobby", "pixelBoard"])
def test_extensions_load_from_modules_and_entry_points(start, use):
    assert len(start({}, use).login().messages("logOK")) == 1


def test_settings_take_their_declared_types(start):
    code = """
        @attrs.frozen
        class Prize:
            code: str
            odds: float = 1
        @attrs.frozen
        class Settings:
            prizes: list[Prize]
            byLevel: dict[int, str]
        class Lobby(ZoneExtension):
            settings: "Settings"
    """
    server = start({"game.py": code}, settings="          prizes: [{code: 007, odds: 2}]\n          byLevel: {1: no}\n")
    assert (
        repr(server.extension("main").settings) == "Settings(prizes=[Prize(code='007', odds=2.0)], byLevel={1: 'no'})"
    )


def test_a_wrong_setting_gets_its_own_line(start):
    with pytest.raises(ConfigError, match=r"server.yaml:8: .*Did you mean 'roomSize'"):
        start({}, "pixelBoard", "          width: 8\n          roomsize: 3\n")


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        ("gmae.py:Lobby", "Did you mean 'game.py'?"),
        ("game.py:Loby", "Did you mean 'Lobby'?"),
        ("game.py", "names no class"),
        ("pixelboard", "Did you mean 'pixelBoard'?"),
        ("no_such_module:Lobby", "No module named 'no_such_module'"),
        ("game.py:attrs", "not a subclass"),
        ("reynard.games.pixel_board:Board", "belongs under a room's `extension`"),
    ],
)
def test_a_wrong_use_line_is_explained(start, use, cause):
    with pytest.raises(ConfigError, match=r"server.yaml:5: ") as caught:
        start({"game.py": GREETER}, use)
    assert cause in str(caught.value)


ROOM = "class Table(RoomExtension):\n    "
STATEFUL = "\nclass Table(RoomExtension[State]): pass"


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("import missing_library", 3, "No module named 'missing_library'"),
        ("def broken(:", 3, "SyntaxError"),
        ("raise SystemExit(1)", 3, "SystemExit"),
        (ROOM + "@event\n    def userJion(self, e): pass", 4, "Did you mean 'userJoin'?"),
        (ROOM + "@event\n    def joinMe(self, e): pass", 4, "Only zone extensions"),
        (ROOM + "def userJoin(self, e): pass", 4, "Add @event"),
        (ROOM + "@event\n    def userJoin(self): pass", 4, "one argument"),
        (ROOM + "@command\n    def roll(self): pass", 4, "takes the user first"),
        (ROOM + "@command\n    def roll(self, user, *dice): pass", 4, "ordinary named"),
        (ROOM + "@command\n    def roll(self, user, other: User): pass", 4, "User is not plain data"),
        (ROOM + "@command\n    def a(self, user): pass\n    @command('a')\n    def b(self, user): pass", 6, "already"),
        (ROOM + "def start(self, config): pass", 4, "start is a hook, which the server calls with no arguments"),
        (ROOM + "def __init__(self, size): pass", 3, "__init__ cannot take arguments"),
        (ROOM + "web = 'pages'", 3, "does not exist"),
        (ROOM + "settings: dict", 3, "attrs class"),
        (ROOM + "settings = 5", 3, "only annotated"),
        (ROOM + "settings: 'Missing.Rules'", 3, "Missing"),
        (ROOM + "state: dict", 3, "in brackets"),
        (ROOM + "@command\n    def roll(self, sides: int): pass", 4, "(self, user, sides)"),
        (ROOM + "@command\n    def start(self, user=None): pass", 4, "start is a hook"),
        (ROOM + "async def view(self, user): pass", 3, "view cannot be async"),
        (ROOM + "def view(self): pass", 4, "view is a hook, which the server calls with one argument"),
        (ROOM + "saveInterval = 5", 3, "needs durable"),
        (ROOM + "patchRate = 0", 3, "above zero"),
        ("class Other(ZoneExtension):\n    durable = True", 3, "only a room extension can be durable"),
        ("@attrs.define\nclass State:\n    x: int = attrs.Factory(lambda: 1 // 0)" + STATEFUL, 6, "ZeroDivisionError"),
        ("State = dict" + STATEFUL, 4, "must be an attrs class"),
        ("@attrs.define\nclass State:\n    turn: int" + STATEFUL, 6, "needs a default"),
        ("@attrs.define\nclass State:\n    turn: list[User] | None = None" + STATEFUL, 6, "User is not plain data"),
        ("@attrs.define\nclass State:\n    _deck: str = ''" + STATEFUL, 6, "would not be stored"),
        ("@attrs.define\nclass State:\n    turn: int = None" + STATEFUL, 6, "does not fit its annotations"),
    ],
)
def test_faulty_code_fails_at_load_even_if_the_yaml_does_not_name_that_class(start, code, line, cause):
    with pytest.raises(ConfigError) as caught:
        start({"game.py": f"{code}\n{GREETER}"})
    assert f"game.py:{line}: " in str(caught.value)
    assert cause in str(caught.value)


def test_a_reload_reads_an_edit_that_keeps_the_size_and_the_time(reynardServer, tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (1e9, 1e9))

    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    game = "from reynard import ZoneExtension\n{:20}\nclass Lobby(ZoneExtension): worth = worth\n"
    write("edited.py", game.format("worth = 1"))
    write("server.yaml", "zones: {z: {extensions: {lobby: {use: edited.py:Lobby}}}}")
    server = reynardServer(tmp_path / "server.yaml")
    write("edited.py", game.format("from extra import *"))
    write("extra.py", "worth = 1 / 0")
    with pytest.raises(ConfigError):
        server.reload()
    write("extra.py", "worth = 4 / 2")
    server.reload()
    assert server.extension("lobby").worth == 2
