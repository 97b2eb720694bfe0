"""The bundled games' own formats."""

from collections import Counter
from random import Random
from urllib.parse import parse_qs

from reynard import ConfigError, readYaml
from reynard.games.mahjong.positions import layOut
from reynard.games.spies.building import OPPOSITE, STEPS, placeOf
from reynard.games.spies.maps import Map
from reynard.games.spies.plans import build

from ..rig import running
from ..scratch import fileWith
from ..target import SEPARATOR, script, target, textOf
from .web import post


@target("east=123m55z draws=5z left=10", "south=1111m west=19p19s dora=7z ura=1z replacements=22s north=9m")
def mahjongPosition(data):
    """Four hands of 13, and four of each tile in all, or `ValueError`."""
    try:
        # The command takes no more.
        position = layOut(Random(0), textOf(data)[:500])
    except ValueError as error:
        assert str(error).endswith("."), "It is shown to a player"
        return
    wall = position.wall
    parts = [*position.hands, *(part for name in wall.__slots__ if type(part := getattr(wall, name)) is list)]
    assert [len(hand) for hand in position.hands] == [13] * 4
    assert Counter(tile for part in parts for tile in part) == dict.fromkeys(range(34), 4)


def _checkBuilding(building):
    doors = [(number, side, door) for number, chamber in building.items() for side, door in chamber.doors.items()]
    assert [door.leadsTo for *_, door in doors].count(None) == 1
    for number, side, door in doors:
        if door.leadsTo is not None:
            assert door.leadsTo == number + STEPS[side]
            assert building[door.leadsTo].doors[OPPOSITE[side]].leadsTo == number
            assert sum(abs(one - other) for one, other in zip(placeOf(number), placeOf(door.leadsTo), strict=True)) == 1


@target(script("U-o-X\n|   |\no . o", "o-o"), "o-o-o-o-o-o-o-X\n|\no-o-o-o-o-o-o-o", "X" + "\n|\no" * 7)
def spiesPlans(data):
    """A building with one exit, whose doors join neighbours both ways, or `ValueError`."""
    try:
        building = build(tuple(map(textOf, data.split(SEPARATOR))))
    except ValueError as error:
        assert error.args[1][0] == "floors"
        return
    _checkBuilding(building)


@target('name: "Den"\nitems: 2\nfloors:\n  - |\n    U-o-X\n  - "o-o"\n')
def spiesMap(data):
    """A map that can be played and sent, or `ConfigError`."""
    try:
        found = readYaml(fileWith("map.yaml", data), Map)
    except ConfigError:
        return
    assert found.name.encode()
    _checkBuilding(found.building)


_INSERT = "action=INSERT&filename=7&pno=1&nTurn=1&rnd=2&p1score=0&p2score=0&messageID=4&board=a%20b"


@target(script(_INSERT, "action=VIEW&filename=7", _INSERT, "action=CLEAR&filename=%2B07"))
def scrambleMailbox(data):
    """An answer in the old clients' form, or 400 for a form that cannot be read."""
    with running() as rig:
        for form in data.split(SEPARATOR)[:8]:
            status, body = post(rig, b"/scramble/scramble.jsp", form).response()
            assert status in (200, 400)
            if status == 200 and body != b"deleting":
                fields = parse_qs(body.decode("ascii"), strict_parsing=True)
                assert fields["v"] == ["v"] and ("nErrorNumber" in fields) != ("messageID" in fields)
