"""A game in files, for tests that edit it and reload."""

FILES = {
    "server.yaml": """
zones:
  test:
    extensions:
      lobby: {use: "counting:Lobby"}
    rooms:
      Room: {autoJoin: true, extension: {use: "counting:Table", settings: {bonus: 0}}}
""",
    "counting/__init__.py": "from .extension import Lobby, Table\n",
    "counting/rules.py": "STEP = 1\n",
    "counting/extension.py": """
import asyncio
import attrs
from reynard import Bot, RoomExtension, ZoneExtension, command, event
from .rules import STEP

@attrs.frozen
class Rules:
    bonus: int = 0

@attrs.define
class Score:
    points: int = 0
    ticks: int = 0
    rings: int = 0

async def fetch():
    await asyncio.sleep(5)
    return Score(points=100)

class Helper(Bot):
    def onView(self, view):
        if view.get("points") == 50:
            self.call("add", times=STEP)

class Table(RoomExtension[Score]):
    settings: Rules

    def start(self):
        self.api.every(10, self.tick)

    def tick(self):
        self.state.ticks += 1

    def ring(self, by: int):
        self.state.rings += by

    @command
    def add(self, user, times: int = 1):
        self.state.points += times * STEP + self.settings.bonus

    @command
    async def addSlowly(self, user):
        await asyncio.sleep(2)
        self.add(user)

    @command
    def remind(self, user):
        self.api.after(5, self.ring, 1)
        self.api.spawn(fetch, then=self.fetched)

    def fetched(self, score: Score):
        self.state.points += score.points

    @command
    def invite(self, user):
        self.api.addBot(Helper, self.room)

    def view(self, user):
        return self.state

@attrs.define
class Visits:
    count: int = 0
    beats: int = 0

class Lobby(ZoneExtension[Visits]):
    def start(self):  # lobby
        self.api.every(10, self.beat)

    def beat(self):
        self.state.beats += 1

    @command
    async def visit(self, user, seconds: float = 0):
        await asyncio.sleep(seconds)
        self.state.count += STEP
        return self.state.count

    @command
    def open(self, user):
        self.api.joinRoom(user, self.api.createRoom(user.name, extension=Table, settings=Rules(bonus=10)))
""",
}
EXTENSION = "counting/extension.py"


def writeGame(folder):
    """Gives a function that replaces text in one of the files."""
    (folder / "counting").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)

    def replace(name, old, new):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))

    return replace
