import attrs
import pytest

from reynard import Bot, Refusal, RoomExtension, ZoneExtension, command
from support.checks import oneZone, refused


class Follower(Bot):
    delay = 1

    async def onView(self, view):
        if view["turn"] == self.key:
            await self.call("play", saw=view)

    def onMessage(self, name, data):
        if name == "crash":
            raise KeyError(name)
        self.call(name, **data)


@attrs.define
class Duel:
    turn: str | None = None
    secrets: dict[str, str] = attrs.Factory(dict)
    plays: list[dict[str, str | None]] = attrs.Factory(list)


class Table(RoomExtension[Duel]):
    durable = True

    @command
    def invite(self, user, name: str = ""):
        bot = self.api.addBot(Follower, self.room, name)
        self.state.secrets = {user.key: "human's", bot.key: "bot's"}
        return bot.key

    @command
    def hand(self, user, to: str):
        self.state.turn = to

    @command
    def play(self, user, saw: dict[str, str | None]):
        if self.state.turn != user.key:
            raise Refusal("notYourTurn", "Wait.")
        self.state.plays.append(saw)
        self.state.turn = None

    @command
    def order(self, user, name: str, data=None):
        self.api.broadcast(name, data or {}, exclude=user)

    @command
    def quit(self, user):
        self.api.leaveRoom(user, self.room)

    def view(self, user):
        return {"turn": self.state.turn, "secret": self.state.secrets.get(user.key)}


class Lobby(ZoneExtension):
    @command
    def open(self, user):
        self.api.joinRoom(user, self.api.createRoom("Table", isGame=True, maxUsers=2, extension=Table))


@pytest.fixture
def server(reynardServer):
    return reynardServer(oneZone({"lobby": Lobby}))


@pytest.fixture
def ada(server):
    client = server.login("Ada")
    client.call("open")
    return client


def test_a_bot_takes_a_seat_sees_only_its_view_and_plays_by_the_rules(server, ada):
    key = ada.call("invite")
    assert [(each["name"], each["isBot"], each["playerId"]) for each in ada.events("userEntered")] == [
        ("Bot_1", True, 2)
    ]
    server.advance(5)
    ada.call("hand", to=key)
    server.advance(0.9)
    assert ada.state["turn"] == key
    server.advance(0.2)
    assert server.extension("Table").state.plays == [{"turn": key, "secret": "bot's"}]


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [("play", {"saw": {}}, "notYourTurn"), ("hand", {"to": 5}, "badRequest"), ("x", {}, "unknown")],
)
def test_a_bots_commands_are_checked_like_anybodys(server, ada, caplog, name, data, code):
    ada.call("invite")
    ada.call("order", name=name, data=data)
    server.advance(0)
    assert f"{name} of the bot Follower was refused: {code}" in caplog.text


def test_a_bot_that_cannot_be_seated_leaves_no_trace(server, ada):
    with refused("nameTaken"):
        ada.call("invite", name="ada")
    ada.call("invite")
    with refused("roomFull"):
        ada.call("invite")
    assert server.zone().userCount == 2


def test_a_bot_keeps_no_room_alive_and_goes_with_it(server, ada):
    ada.call("invite")
    ada.close()
    assert (server.zone().rooms, server.zone().users) == ([], [])


def test_a_bot_that_leaves_its_room_logs_out(server, ada):
    ada.call("invite")
    ada.call("order", name="quit")
    server.advance(0)
    assert [user.name for user in server.zone().users] == ["Ada"]


def test_a_bots_error_is_logged_and_it_plays_on(server, ada, caplog):
    key = ada.call("invite")
    ada.call("order", name="crash")
    ada.call("hand", to=key)
    server.advance(2)
    assert "onMessage of the bot Follower failed" in caplog.text
    assert (len(server.takeErrors()), ada.state["turn"]) == (1, None)


def test_a_bot_comes_back_with_a_durable_room_and_makes_the_move_that_it_owed(server, ada):
    ada.call("hand", to=ada.call("invite"))
    server.restart(crash=True)
    ada.resume()
    server.advance(100)
    assert ada.state["turn"] is None
    assert [(user.isBot, user.isAway) for user in server.zone().findRoom("Table").players] == [
        (False, False),
        (True, False),
    ]


def test_a_bot_tries_again_once_the_store_works(server, ada):
    ada.call("hand", to=ada.call("invite"))
    server.store.isFailing = True
    server.advance(5)
    server.store.isFailing = False
    server.advance(2)
    assert len(server.extension("Table").state.plays) == 1
