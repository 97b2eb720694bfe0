"""A small game that fails and blocks on request, for the tests of an admin's tools."""

import json

GAME = '''
import asyncio, os, time
from typing import Literal
import attrs
from reynard import RoomExtension, User, ZoneExtension, command, route

@attrs.frozen
class Prices:
    ticket: int = 1

@attrs.define
class Takings:
    coins: int = 0
    notes: dict[int, str] = attrs.Factory(dict)

@attrs.frozen
class Spot:
    x: int
    y: int

class Stall(RoomExtension[Takings]):
    settings: Prices

    @command
    def buy(self, user, count: int, size: Literal["small", "big"] = "small", note: str = "", at: Spot | None = None):
        """Buys tickets."""
        self.state.coins += count * self.settings.ticket
        self.state.notes[len(self.state.notes)] = note
        return [count, size, at]

class Gate(ZoneExtension):
    @command
    def address(self, user: User) -> str:
        return user.session.address

    @route("address/{anything}")
    def addressOfRequest(self, request, anything: str) -> str:
        return request.address

    @command
    def fail(self, user: User, text: str = "") -> None:
        raise ValueError(text)

    @command
    def doze(self, user: User) -> None:
        time.sleep(0.11)

    @command
    async def dozeLater(self, user: User) -> None:
        await asyncio.sleep(0)
        time.sleep(0.11)

    @command
    def hang(self, user: User) -> None:
        while not os.path.exists("release"):
            time.sleep(0.01)

    @command
    def hoard(self, user: User, isOn: bool) -> None:
        self.files = []
        try:
            while isOn:
                self.files.append(open(os.devnull))
        except OSError:
            pass
'''


def writeFair(folder, zone=None, **top):
    """Writes the game and its YAML, and gives the latter's path."""
    fair = {
        "accounts": True,
        "record": True,
        "extensions": {"gate": {"use": "fair.py:Gate"}},
        "rooms": {"Stall": {"autoJoin": True, "extension": {"use": "fair.py:Stall"}}},
        **(zone or {}),
    }
    (folder / "fair.py").write_text(GAME)
    (folder / "server.yaml").write_text(
        json.dumps({"zones": {"fair": fair, "plain": {"rooms": {"Hall": {"autoJoin": True}}}}, **top}, indent=1)
    )
    return folder / "server.yaml"
