import asyncio
from functools import partial

import pytest

from reynard import Refusal, RoomExtension
from reynard.app.reloader import Reloader
from reynard.testing.subjects import configOf


class Sound(RoomExtension):
    pass


class Broken(RoomExtension):
    def start(self):
        raise Refusal("no", "No.")


class BrokenLater(RoomExtension):
    async def created(self):
        await asyncio.sleep(1)
        raise Refusal("no", "No.")


def config(top=None, **rooms):
    rooms = {"Old": {"extension": {"use": Sound}}, "Bare": {}, **rooms}
    return {"zones": {"z": {"rooms": rooms}, "other": {}}, **(top or {})}


def using(kind):
    return {"extension": {"use": kind}}


@pytest.mark.parametrize(
    ("after", "problem"),
    [
        (config(New=using(Sound)), None),
        (config(New=using(Broken)), "Could not start: the room 'New' of zone 'z'"),
        (config(New=using(BrokenLater)), "Could not start: the room 'New' of zone 'z'"),
        (config(Bare=using(Broken)), "Could not start: the room 'Bare' of zone 'z'"),
        (config(**{f"New{n}": using(Broken) for n in range(12)}), "'New9' of zone 'z' and 2 more"),
        (config(Old=using(Broken)), "Left on old code: the room 'Old' of zone 'z'"),
        (config(Bare={"isGame": True}), "only at a restart: the options of the room 'Bare' of zone 'z'"),
        (config({"limits": {"maxThreads": 1}, "listen": {"admin": "1"}}), "only at a restart: maxThreads, listen"),
        (config({"limits": {"maxRooms": 2}}, New={}), "Not applied: the room 'New' of zone 'z'"),
        ({"zones": {"z": config()["zones"]["z"]}}, "only at a restart: the removal of zone 'other'"),
    ],
)
def test_a_reload_says_what_it_has_left_undone(reynardServer, caplog, after, problem):
    server = reynardServer(config())
    server.login(zone="other")
    result = server._complete(Reloader(server._server, partial(configOf, after, {}), lambda config: None).reload())
    assert (result["outcome"], result["isReloaded"]) == ("partial" if problem else "ok", True)
    assert (problem or "Reloaded: z") in result["message"]
    assert (result["message"] in caplog.messages) == bool(problem)
    server.takeErrors()
