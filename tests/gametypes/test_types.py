import json
import shutil
import subprocess
from pathlib import Path

import pytest

from reynard.config import loadConfig
from reynard.extension.errors import ExtensionError
from reynard.gametypes.output import typesOf, writeTypes
from support.pages import writeFiles
from support.processes import ROOT, runReynard
from support.programs import requireJsTools

HERE = Path(__file__).parent
CASINO = HERE / "casino/server.yaml"
HEAD = "from typing import *\nimport attrs\nfrom reynard import *\n"


@pytest.fixture
def zonesOf(tmp_path):
    loaders = []

    def load(code=None, file=tmp_path / "server.yaml", future=""):
        if code is not None:
            (tmp_path / "typed.py").write_text(future + HEAD + code)
            file.write_text("zones: {game: {rooms: {table: {extension: {use: 'typed.py:Table'}}}}}")
        config = loadConfig(file)
        loaders.append(config.loader)
        return config.zones.values()

    yield load
    for loader in loaders:
        loader.close()


def traffic(server):
    """What really passes between a client and the casino, by the type that it should have."""
    ada = server.login("Ada", "casino")
    seen = []

    def call(kind, name, **data):
        result = ada.call(name, **data)
        command = f'Casino{kind}["commands"]["{name}"]'
        seen.extend([(f'{command}["data"]', data), (f'{command}["result"]', result)])
        return result

    ada.joinRoom("dice")
    seen.append(('Casino.Dice["view"]', ada.state))
    call(".Dice", "roll", sides=20)
    call(".Dice", "place-bet", bet={"chips": 1, "side": {"chips": 2, "suit": "♥"}}, at=[1])
    for name in ("everything", "rest", "count"):
        call(".Dice", name)
    seen += [('Casino.Dice["view"]', ada.state), ('Casino.Dice["messages"]["rolled"]', *ada.messages("rolled"))]
    ada.joinRoom(call("", "openVault"))
    call(".Vault", "steal")
    ada.request("quickJoin", {"game": "pond"})
    ada.input("swim", dx=0.5)
    server.advance(0.5)
    assert ada.state["fish"]["1"]["x"] == 0.5
    return [*seen, ('Casino.Pond["view"]', ada.state), ('Casino.Pond["messages"]["splash"]', ada.messages("splash")[0])]


def test_tsc_takes_what_is_on_the_wire_and_refuses_mistakes(reynardServer, zonesOf, tmp_path):
    tools = requireJsTools()
    printed = runReynard("types", CASINO)
    assert (printed.returncode, printed.stderr) == (0, "A game may print as it is imported.\n")
    assert "/** Throws a die. */\n      roll:" in printed.stdout and "/** In scales. */" in printed.stdout
    (tmp_path / "game.d.ts").write_text(printed.stdout, "utf-8")
    # A literal is checked for keys that the type lacks, too.
    checks = [f"({json.dumps(value)}) satisfies {kind};" for kind, value in traffic(reynardServer(CASINO))]
    (tmp_path / "wire.ts").write_text("\n".join(['import type { Casino } from "./game.js";', *checks]))
    # As a `.ts` file, it may hold no code, so none can have come out of a comment.
    (tmp_path / "comments.ts").write_text(printed.stdout, "utf-8")
    (tmp_path / "demo.d.ts").write_text(typesOf(zonesOf(file=ROOT / "config/demo.yaml")), "utf-8")
    writeFiles("docs/guides/typescript.md", tmp_path)
    writeTypes(tmp_path / "web/game.d.ts", zonesOf(file=tmp_path / "dice.yaml"))
    assert (tmp_path / "web/play.ts").exists()
    for file in (HERE / "usage.ts", *(ROOT / "framework/reynard/client").glob("*.d.ts")):
        shutil.copy(file, tmp_path)
    options = {"strict": True, "target": "es2022", "module": "preserve", "types": [], "skipDefaultLibCheck": True}
    options |= {"removeComments": True, "lib": ["es2022", "dom"], "paths": {"reynard": ["./reynard.d.ts"]}}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    compiled = subprocess.run([tools / ".bin/tsc"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (compiled.returncode, compiled.stdout) == (0, "")
    assert (tmp_path / "comments.js").read_text().strip() in ("", "export {};")


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("    def view(self, user) -> 'Missing': ...", r"typed.py:5: Table.view: .* 'Missing' is not defined"),
        ("    class Messages:\n        won: 'Missing'", r"typed.py:5: Table.Messages: .* 'Missing' is not defined"),
        ("    def view(self, user) -> Entities[int]: ...", "must be of an attrs class"),
        ("    def view(self, user) -> list[Deque[int]]: ...", "typed.py:5: Table.view: .* a deque cannot be sent"),
        (
            "    def view(self, user) -> 'Entities[Dot, Literal[\"z\"]]': ...\n@attrs.define\nclass Dot:\n    x: int",
            "Dot has no field or property called 'z'",
        ),
    ],
)
def test_an_annotation_that_cannot_be_read_is_named(zonesOf, code, complaint):
    with pytest.raises(ExtensionError, match=complaint):
        typesOf(zonesOf(f"class Table(RoomExtension):\n{code}"))


@pytest.mark.parametrize("future", ["", "from __future__ import annotations\n"])
def test_generics_aliases_and_qualifiers_are_followed(zonesOf, future):
    code = """
import dataclasses, msgspec, typing_extensions as later
T = TypeVar("T")
Pair = later.TypeAliasType("Pair", tuple[T, T], type_params=(T,))
@attrs.define
class Box(Generic[T]):
    item: T | None
@attrs.define
class Crate(Box[list[T]]):
    label: Final[T]
class Page(TypedDict, Generic[T]):
    rows: list[T]
class Book(Page[int], total=False):
    title: Annotated[Required[str], msgspec.Meta(min_length=1, description="Never empty.")]
    note: later.ReadOnly[str]
class Tin(msgspec.Struct, Generic[T], omit_defaults=True):
    item: T | None = None
class Cat(TypedDict):
    lives: NotRequired[int]
    food: Tin[int]
@dataclasses.dataclass
class View:
    kinds: ClassVar[int] = 0
    crate: Crate[str]
    shelf: list[Book | Cat]
    pair: Pair[Literal[True, 2]]
    bare: tuple[tuple, Tuple, tuple[()], Dict, Box]
    special: tuple[LiteralString, Never, Self, Callable[[int], int], None]
    gone: Annotated[int | msgspec.UnsetType, msgspec.Meta(description="Or not.")]
class Table(RoomExtension):
    def view(self, user) -> View: ...
"""
    printed = " ".join(typesOf(zonesOf(code, future=future)).split())
    for expected in (
        "CrateStr { item: string[] | null; label: string; }",
        "Book { rows: number[]; /** Never empty. */ title: string; note?: string; }",
        "Cat { lives?: number; food: TinInt; }",
        "TinInt { item?: number | null; }",
        "View { crate: CrateStr; shelf: (Book | Cat)[]; pair: [(true | 2), (true | 2)];",
        "bare: [any[], any[], [], { [key: string]: any }, Box];",
        "special: [string, (never), unknown, unknown, null]; /** Or not. */ gone?: number; }",
    ):
        assert expected in printed


def test_a_subclass_of_a_container_has_the_type_of_what_is_sent(reynardServer, zonesOf, tmp_path):
    code = """
from collections import Counter, OrderedDict, defaultdict, deque
T = TypeVar("T")
class Pile(list[T]): pass
class Tally(Counter[str]): pass
@attrs.define
class View:
    hands: defaultdict[str, Pile[int]]
    votes: Counter[Literal["yes"]]
    names: OrderedDict[int, str]
    tally: Tally
    _past: deque[int]
class Table(RoomExtension):
    def view(self, user) -> View:
        return View(defaultdict(Pile, a=Pile([1])), Counter(["yes"]), OrderedDict({1: "a"}), Tally("aa"), deque())
"""
    assert (
        'View { hands: { [key: string]: number[] }; votes: { [key in "yes"]?: number }; '
        "names: { [key: string]: string }; tally: { [key: string]: number }; }"
    ) in " ".join(typesOf(zonesOf(code)).split())
    ada = reynardServer(tmp_path / "server.yaml").login()
    ada.joinRoom("table")
    assert ada.state == {"hands": {"a": [1]}, "votes": {"yes": 1}, "names": {"1": "a"}, "tally": {"a": 2}}


def test_messages_are_inherited_and_a_base_is_joinable_only_if_rooms_are_made_of_it(zonesOf):
    code = typesOf(
        zonesOf(
            "class Root(RoomExtension):\n    class Messages:\n        begun: int\n"
            "class Base(Root):\n    Messages = ['an attribute with another purpose']\n"
            "class Table(Base):\n    class Messages:\n        won: str\n"
            "    def created(self): self.api.createRoom('b', extension=Base)\n"
        )
    )
    assert "room: Game.Base | Game.Table;" in code
    assert "messages: { begun: number; won: string };" in code


def test_only_the_games_own_modules_are_searched_and_a_broken_one_is_named(zonesOf, tmp_path):
    (tmp_path / "unittest").mkdir()
    (tmp_path / "late.py").write_text("1 / 0")
    code = "import unittest\nclass Table(RoomExtension):\n    def created(self):\n        import late, missing\n"
    zones = zonesOf(code)
    with pytest.raises(ExtensionError, match=r"late cannot be imported: .*late.py:1: ZeroDivisionError"):
        typesOf(zones)
    (tmp_path / "late.py").write_text(f"{HEAD}class Late(RoomExtension): pass")
    assert "room: Game.Table | Game.Late;" in typesOf(zones)


def test_a_file_is_written_only_if_it_differs_and_is_not_the_authors(zonesOf, tmp_path):
    zones, file = zonesOf("class Table(RoomExtension): pass"), tmp_path / "src/game.d.ts"
    writeTypes(file, zones)
    first = file.stat().st_ino
    writeTypes(file, zones)
    assert (file.stat().st_ino, file.read_text()) == (first, typesOf(zones))
    file.write_text("const mine = 1;")
    with pytest.raises(ExtensionError, match="left as it is"):
        writeTypes(file, zones)
    assert [each.read_text() for each in file.parent.iterdir()] == ["const mine = 1;"]
    with pytest.raises(ExtensionError, match="Cannot write"):
        writeTypes(file.parent, zones)
