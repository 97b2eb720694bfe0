import asyncio

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import RoomExtension, ZoneExtension, command, event
from reynard.testing import MemoryServer
from support.checks import oneZone, outline, refused


@attrs.define
class Log:
    lines: list[str] = attrs.Factory(list)


class Noting:
    @event
    def userAway(self, away):
        self.state.lines.append(f"away {away.user.name}")

    @event
    def userBack(self, back):
        self.state.lines.append(f"back {back.user.name}")

    @event
    def userExit(self, exit):
        self.state.lines.append(f"exit {exit.user.name} {exit.reason}")


class Hall(Noting, RoomExtension[Log]):
    @command
    async def say(self, user, text: str, seconds: float = 0):
        await asyncio.sleep(seconds)
        self.api.broadcast("said", text)
        return text

    def view(self, user):
        return len(self.state.lines)


class Lobby(Noting, ZoneExtension[Log]):
    @event
    async def loginRequest(self, request):
        await self.api.loginUser(request.session, request.nick)
        await asyncio.sleep(1)


def config(**zone):
    return oneZone({"lobby": Lobby}, rooms={"Room": {"autoJoin": True, "extension": {"use": Hall}}}, **zone)


@pytest.fixture
def server(reynardServer):
    return reynardServer(config(limits={"maxResumeBytes": 2000}))


@pytest.fixture
def pair(server):
    clients = server.join("Ada"), server.join("Bob")
    for client in clients:
        client.clear()
    return clients


def resumeWith(server, token, seen=None):
    return server.connect().request("resume", {"resumeToken": token, "seen": seen})


def test_a_dropped_client_keeps_its_seat_and_gets_exactly_what_it_missed(server, pair):
    ada, bob = pair
    bob.call("say", text="before")
    ada.drop()
    for text in ("one", "two"):
        bob.call("say", text=text)
    server.advance(29)
    assert ada.resume()["reset"] is False
    assert ada.messages("said") == ["before", "one", "two"]
    assert [each["isAway"] for each in bob.events("userAway") + bob.events("userBack")] == [True, False]
    for heard in ("lobby", "Room"):
        assert server.extension(heard).state.lines == ["away Ada", "back Ada"]
    server.advance(100)
    assert ada.call("say", text="still here") == "still here"


def test_the_seat_and_the_name_go_when_the_grace_runs_out(server, pair):
    ada, bob = pair
    ada.drop()
    with refused("nameTaken"):
        server.login("Ada")
    server.advance(30)
    assert server.extension().state.lines == ["away Ada", "exit Ada lost"]
    with refused("noSession"):
        ada.resume()
    assert server.login("Ada").user["name"] == "Ada"
    assert outline(bob).count("userLeft") == 1


@pytest.mark.parametrize("how", ["close", "logout", "kick", "noGrace"])
def test_a_deliberate_end_leaves_at_once(reynardServer, how):
    server = reynardServer(config(resumeGrace=0 if how == "noGrace" else 30))
    ada = server.join("Ada")
    if how == "kick":
        ada.drop()
        server.extension("lobby").api.disconnectUser(server.zone().findUser("Ada"))
    else:
        getattr(ada, "drop" if how == "noGrace" else how)()
    assert server.zone().users == []
    with refused("noSession"):
        resumeWith(server, ada.resumeToken)
    assert not server.registry.resumable


def test_a_drop_before_the_token_was_sent_leaves_at_once(server):
    client = server.connect()
    client.send("login", {"zone": "test", "nick": "Ada"})
    server.advance(0.5)
    client.drop()
    assert server.zone().users == []
    server.advance(1)
    assert not server.registry.resumable


def test_an_overflowed_buffer_gives_fresh_snapshots(server, pair):
    ada, bob = pair
    ada.drop()
    for _ in range(30):
        bob.call("say", text="x" * 100)
    assert ada.resume()["reset"] is True
    assert outline(ada) == ["ok", "roomJoined", "state", "patch"]
    assert ada.state == 2
    ada.drop()
    bob.call("say", text="counted anew")
    assert ada.resume()["reset"] is False
    assert ada.messages("said") == ["counted anew"]


def test_a_client_that_missed_the_news_of_a_reset_is_reset_again(server, pair):
    ada, _ = pair
    assert resumeWith(server, ada.resumeToken)["reset"] is True
    assert resumeWith(server, ada.resumeToken, seen=2)["reset"] is True


def test_a_call_in_flight_is_applied_once_and_answered_on_the_next_connection(server, pair):
    ada, bob = pair
    pending = ada.send("call", {"text": "once", "seconds": 1}, cmd="say")
    ada.drop()
    assert ada.resume()["lastRequest"] == pending.id
    ada.sendFrame(b'{"id": %d, "op": "call", "cmd": "say", "data": {"text": "twice"}}' % pending.id)
    server.advance(2)
    assert [each.get("ok") or each["error"]["code"] for each in pending.answers] == ["repeatedRequest", "once"]
    assert bob.messages("said") == ["once"]


def test_a_token_takes_over_a_connection_that_looks_open(server, pair):
    ada, bob = pair
    assert resumeWith(server, ada.resumeToken)["user"] == ada.user
    server.advance(100)
    assert ada.events("disconnected")[0]["code"] == "takenOver"
    assert (ada.isConnected, outline(bob), server.zone().userCount) == (False, [], 2)


def test_the_old_token_works_until_the_new_one_is_confirmed(server, pair):
    old = pair[0].resumeToken
    unheard = resumeWith(server, old)["resumeToken"]
    newest = resumeWith(server, old)["resumeToken"]
    assert len({old, unheard, newest}) == 3
    server.clients[-1].request("ping")
    for spent in (old, unheard):
        with refused("noSession"):
            resumeWith(server, spent)
    assert resumeWith(server, newest)["user"]["name"] == "Ada"


def test_a_wrong_token_changes_nothing(server, pair):
    ada, bob = pair
    flipped = [ada.resumeToken[:at] + "AB"[ada.resumeToken[at] == "A"] + ada.resumeToken[at + 1 :] for at in range(48)]
    for token in ("", "é" * 48, ada.resumeToken + "A", *flipped):
        with refused("noSession"):
            resumeWith(server, token)
    with refused("alreadyLoggedIn"):
        bob.request("resume", {"resumeToken": ada.resumeToken})
    assert (ada.isConnected, ada.received) == (True, [])


def test_a_count_that_cannot_be_right_is_a_reset(server, pair):
    assert resumeWith(server, pair[0].resumeToken, seen=10**6)["reset"] is True


def test_a_ping_is_answered_during_a_slow_login(server):
    client = server.connect()
    login, ping = client.send("login", {"zone": "test"}), client.send("ping")
    server.advance(0)
    assert (login.isAnswered, ping.isAnswered) == (False, True)


@settings(max_examples=80)
@given(st.lists(st.sampled_from(["say", "say", "drop", "resume", "lostResume", "ping", "beat"]), max_size=30))
def test_through_any_drops_every_message_arrives_once_and_in_order(steps):
    with MemoryServer(config()) as server:
        ada, bob = server.join(), server.join()
        said = []
        for step in steps:
            if step == "say":
                said.append(bob.call("say", text=str(len(said))))
            elif step == "lostResume":
                ada.drop()
                attempt = server.connect()
                attempt.send("resume", {"resumeToken": ada.resumeToken, "seen": ada._seen})
                attempt.drop()
            elif step == "resume":
                assert ada.resume()["reset"] is False
            elif step == "drop":
                ada.drop()
            elif ada.isConnected and step == "ping":
                ada.request("ping")
            elif ada.isConnected:
                ada._link.visit.pinged()
                ada._link.visit.ponged()
        ada.resume()
        assert ada.messages("said") == said
        assert ada.state == bob.state
