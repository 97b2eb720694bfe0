"""One person has one ban and one mute."""

import pytest

from reynard import ZoneExtension, command
from reynard.features.feature import recordsIn
from support.checks import refused


class Warden(ZoneExtension):
    @command
    async def hush(self, user, name: str, seconds: float):
        return await self.api.moderation.mute(name, seconds=seconds)


@pytest.fixture
def server(start):
    server = start(accounts=True, moderation=True, extensions={"warden": Warden})
    server.moderator, server.rude = server.register("Mod", "moderator"), server.register("Rude")
    return server


def listed(server):
    return server.login(token=server.moderator.token).request("getSanctions")["sanctions"]


def test_a_second_ban_replaces_the_first(server):
    server.moderator.request("ban", {"name": "Rude"})
    ban = server.moderator.request("ban", {"name": "Rude", "seconds": 60})
    server.restart(crash=True)
    assert listed(server) == [ban]
    server.advance(60)
    server.login(token=server.rude.token)


def test_a_narrower_one_replaces_no_wider_one_and_lifting_either_frees_the_player(server):
    server.moderator.request("ban", {"name": "Rude", "byAddress": True})
    ban = server.moderator.request("ban", {"name": "Rude"})
    with refused("banned"):
        server.login()
    server.moderator.request("liftSanction", {"id": ban["id"]})
    server.login(token=server.rude.token)
    assert listed(server) == []


def test_an_extension_can_lengthen_a_mute_but_not_shorten_it(server):
    mute = server.moderator.request("mute", {"name": "Rude", "seconds": 600})
    assert server.moderator.call("hush", name="Rude", seconds=60) == mute
    longer = server.moderator.call("hush", name="Rude", seconds=6000)
    assert listed(server) == [longer]


def test_lifting_one_of_a_stored_pile_lifts_the_pile(server):
    records = recordsIn(server.store, "test:sanctions")
    for id in "abc":
        old = {"id": id, "kind": "ban", "name": "Rude", "key": server.rude.key, "network": None}
        server.loop.create_task(records.put(id, old | {"reason": "", "by": "Mod", "since": 1.0, "until": None}))
    server.advance(1)
    server.restart()
    assert len(listed(server)) == 3
    server.login(token=server.moderator.token).request("liftSanction", {"id": "b"})
    server.restart(crash=True)
    server.login(token=server.rude.token)


def test_a_double_click_mutes_once(server):
    terms = {"name": "Rude", "reason": "Spam", "seconds": 60.1}
    first, second = [server.moderator.send("mute", terms) for _ in range(2)]
    assert [first.result()] == [second.result()] == listed(server)
    assert len(server.rude.events("muted")) == 1


@pytest.mark.parametrize(("wait", "change"), [(5, {}), (0, {"reason": "Other"}), (0, {"seconds": None})])
def test_a_later_or_different_mute_is_no_double_click(server, wait, change):
    first = server.moderator.request("mute", {"name": "Rude", "seconds": 60})
    server.advance(wait)
    second = server.moderator.request("mute", {"name": "Rude", "seconds": 60} | change)
    assert first != second
    assert (listed(server), server.rude.events("unmuted")) == ([second], [])


def test_all_whom_a_lifted_mute_covered_are_told_once(server):
    neighbour, stranger = server.login(), server.connect("10.0.0.9")
    stranger.login()
    server.moderator.request("mute", {"name": "Rude", "byAddress": True})
    mute = server.moderator.request("mute", {"name": "Rude"})
    server.moderator.request("liftSanction", {"id": mute["id"]})
    everybody = (server.rude, neighbour, stranger, server.moderator)
    assert [each.events("unmuted") for each in everybody] == [[{}], [{}], [], []]


def test_a_mute_that_runs_out_is_announced_even_after_a_restart(server):
    mute = server.moderator.request("mute", {"name": "Rude", "seconds": 60})
    server.restart()
    rude = server.login(token=server.rude.token)
    server.advance(59)
    assert rude.events("unmuted") == []
    server.advance(2)
    assert rude.events("unmuted") == [{}]
    server.login(token=server.moderator.token).request("liftSanction", {"id": mute["id"]})
    assert rude.events("unmuted") == [{}]


@pytest.mark.parametrize("op", ["kick", "ban", "kickFromRoom", None])
def test_the_room_can_tell_a_kick_from_leaving(start, op):
    server = start(accounts=True, moderation=True, matchmaking=True)
    moderator, rude = server.register("Mod", "moderator"), server.register("Rude")
    for client in (moderator, rude):
        client.joinMe()
    moderator.request(op, {"name": "Rude"}) if op else rude.logout()
    assert [each.get("isKicked") for each in moderator.events("userLeft")] == [True if op else None]


def test_a_ban_that_has_run_out_leaves_the_store(reynardServer):
    server = reynardServer({"zones": {"test": {"accounts": True, "moderation": True}}})
    mod, _ = server.register("Mod", "moderator"), server.register("Ada")
    before = server.store.contents().keys()
    mod.request("ban", {"name": "Ada", "seconds": 600})
    server.advance(599)
    assert len(server.store.contents().keys() - before) == 1
    server.advance(62)
    assert server.store.contents().keys() == before
