"""Keys that expire, as a durable room's turns write them."""

import attrs
import pytest

from reynard import Refusal, RoomExtension, command
from reynard.testing import checkReplay


@attrs.define
class Tally:
    claims: int = 0


class Chest(RoomExtension[Tally]):
    durable = True

    @command
    async def claim(self, user, isRegretted: bool = False):
        await self.api.store.put("claimed", True, version=0, expiresAfter=60)
        self.state.claims += 1
        if isRegretted:
            raise Refusal("regretted", "No.")
        return [await self.api.store.get("claimed"), len(await self.api.store.list())]

    @command
    async def look(self, user):
        return await self.api.store.read("claimed"), await self.api.store.list()


def test_the_time_commits_with_the_turn_and_runs_through_a_crash(reynardServer):
    server = reynardServer(Chest)
    ada = server.join("Ada")
    with pytest.raises(Refusal, match="regretted"):
        ada.call("claim", isRegretted=True)
    assert ada.call("claim") == [True, 1]
    server.restart(crash=True, downtime=59)
    ada.resume()
    with pytest.raises(Refusal, match="conflict"):
        ada.call("claim")
    server.advance(1)
    assert ada.call("look") == [[None, 0], []]
    assert ("test/Chest", "claimed") not in server.store.contents()
    ada.call("claim")
    assert server.extension().state.claims == 2


def test_a_replay_sees_a_key_expire_when_the_room_did(reynardServer, tmp_path):
    server = reynardServer(Chest, data=tmp_path, record=True)
    ada = server.join("Ada")
    for _ in range(2):
        ada.call("claim")
        server.advance(60)
        ada.call("look")
    server.close()
    [recording] = [path for path in (tmp_path / "recordings").rglob("*") if path.is_file()]
    checkReplay(recording, Chest)

    class Longer(Chest):
        async def claim(self, user, isRegretted: bool = False):
            await self.api.store.put("claimed", True, version=0, expiresAfter=61)

    with pytest.raises(AssertionError, match="61"):
        checkReplay(recording, Longer)
