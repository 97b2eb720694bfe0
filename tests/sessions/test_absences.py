"""Losing a connection is not leaving, and neither is logging in again."""

import attrs
import pytest

from reynard import Bot, Refusal, RoomExtension, ZoneExtension, command, event
from reynard.features.accounts.feature import Accounts
from reynard.testing import MemoryServer, checkReplay
from support.checks import oneZone, refused

DAY = 86_400


@attrs.define
class Log:
    heard: list[str] = attrs.Factory(list)
    moves: int = 0


class Idler(Bot):
    pass


class Match(RoomExtension[Log]):
    durable = True

    @event
    def userExit(self, exit):
        self.state.heard.append(f"exit {exit.user.name}")

    @event
    def userBack(self, back):
        self.state.heard.append(f"back {back.user.name}")

    @command
    def move(self, user):
        self.state.moves += 1

    @command
    def hire(self, user):
        self.api.addBot(Idler, self.room)

    @command
    def endIn(self, user, seconds: float):
        self.api.after(seconds, self.end)

    def end(self):
        self.api.destroyRoom(self.room)

    def view(self, user):
        return self.state


class Fleeting(Match):
    durable = False


@pytest.fixture
def start(reynardServer):
    def start(game=Match, options=None, **zone):
        games = {"duel": {"players": 3, "maxSpectators": 1, "extension": {"use": game}, **(options or {})}}
        rooms = {"Hall": {"autoJoin": True}}
        return reynardServer(
            oneZone(
                rooms=rooms, matchmaking={"games": games}, accounts=True, friends=True, allowCreateRoom=True, **zone
            )
        )

    return start


def match(server):
    ada, bob = server.register("Ada"), server.login("Bob")
    for player in (ada, bob):
        player.request("quickJoin", {"game": "duel"})
    ada.call("move")
    return ada, bob, server.zone().findRoom(ada.roomId)


def leaveBoth(server, ada, bob):
    ada.drop()
    server.advance(20)
    bob.drop()


def test_a_match_waits_asleep_and_the_others_get_their_grace_once_one_returns(start):
    server = start(options={"idleTimeout": 60})
    ada, bob, room = match(server)
    ada.call("hire")
    leaveBoth(server, ada, bob)
    server.advance(DAY - 1)
    assert server.registry.zones["test"].roomRunners[room].lifecycle.isAsleep
    bob.resume()
    server.advance(29)
    assert bob.state == {"heard": ["back Bob"], "moves": 1}
    server.advance(2)
    assert bob.state["heard"] == ["back Bob", "exit Ada"]


@pytest.mark.parametrize("restarts", [0, 3])
def test_a_match_is_abandoned_after_a_day_whatever_the_restarts(start, restarts):
    server = start()
    ada, bob, room = match(server)
    leaveBoth(server, ada, bob)
    for _ in range(restarts):
        server.advance(DAY / 4)
        server.restart(crash=True)
    server.advance(DAY - restarts * DAY / 4 - 1)
    assert server.zone().findRoom(room.id).isWaiting
    server.advance(2)
    assert (server.zone().findRoom(room.id), server.zone().users) == (None, [])


@pytest.mark.parametrize("options", [{"game": Fleeting}, {"abandonAfter": 0}])
def test_other_rooms_do_not_wait(start, options):
    server = start(**options)
    ada, bob, room = match(server)
    leaveBoth(server, ada, bob)
    server.advance(31)
    assert room.isDestroyed


def test_the_game_can_end_a_waiting_room(start):
    server = start()
    ada, bob, room = match(server)
    ada.call("endIn", seconds=3600)
    leaveBoth(server, ada, bob)
    server.advance(3600 + 31)
    assert (room.isDestroyed, server.zone().users) == (True, [])


def test_a_waiting_room_is_offered_to_nobody_and_fills_no_zone(start):
    server = start(maxUsers=2)
    ada, bob, room = match(server)
    with refused("zoneFull"):
        server.login()
    leaveBoth(server, ada, bob)
    assert server.zone().firstFreeRoom("duel") is None
    assert server.login().request("quickJoin", {"game": "duel"})["id"] != room.id
    ada.resume()
    assert server.zone().firstFreeRoom("duel") is room
    with refused("zoneFull"):
        server.login()


def test_a_spectator_does_not_end_the_wait(start):
    server = start()
    ada, bob, room = match(server)
    leaveBoth(server, ada, bob)
    watcher = server.login()
    watcher.joinRoom(room.id, asSpectator=True)
    server.advance(3600)
    assert (watcher.state["heard"], watcher.events("roomJoined")[0]["abandonAfter"]) == ([], DAY)


@pytest.mark.parametrize("isAway", [False, True])
def test_a_second_login_takes_the_seats_over(start, isAway):
    server = start(maxUsers=2)
    ada, bob, room = match(server)
    for _ in range(5):
        ada.call("move")
    if isAway:
        leaveBoth(server, ada, bob)
        server.advance(3600)
    again = server.login("Ada", password="password")
    again.joinMe()
    again.call("move")
    assert (again.roomId, again.user, again.state) == (room.id, ada.user, {"heard": ["back Ada"], "moves": 7})
    assert [each["code"] for each in ada.events("disconnected")] == ([] if isAway else ["replaced"])

    server.restart(crash=True)
    with refused("noSession"):
        ada.resume()
    again.resume()
    again.call("move")
    assert again.state["moves"] == 8


def test_a_login_handler_that_seats_everybody_leaves_a_returning_player_in_the_match(start):
    class Greeter(ZoneExtension):
        @event
        async def loginRequest(self, request):
            self.api.joinRoom(await self.api.loginUser(request.session, request.nick), self.zone.findRoom("Hall"))

    server = start(extensions={"greeter": Greeter})
    _, _, room = match(server)
    again = server.login("Ada", password="password")
    assert again.joinRoom(room.id)["id"] == room.id
    assert (room.userCount, again.state["moves"]) == (2, 1)


def test_an_account_owns_its_room_after_it_logs_in_again(start):
    server = start(limits={"maxOwnedRooms": 1})
    ada, bob = server.register("Ada"), server.login("Bob")
    ada.request("createRoom", {"name": "Den"})
    for each in (ada, bob):
        each.joinRoom("Den")
    ada.request("changeRoom", {"isLocked": True})
    ada.logout()
    ada.login("Ada", password="password")
    assert ada.joinRoom("Den")["ownerId"] == bob.events("roomChanged")[-1]["ownerId"] == ada.user["id"]
    with refused("tooManyRooms"):
        ada.request("createRoom", {"name": "Another"})


def reloadPage(client, seen=None):
    """Resumes as a new page does, which has none of the old one's rooms."""
    page = client.server.connect()
    page.request("resume", {"resumeToken": client.resumeToken, "seen": seen, "reset": True})
    return page


def texts(client):
    return [message["text"] for message in client.events("privateMessage")]


@pytest.mark.parametrize("knowsCount", [False, True])
def test_private_messages_that_a_page_has_missed_come_after_its_reload(start, knowsCount):
    server = start()
    ada, bob = server.join("Ada"), server.join("Bob")
    ada.privateMessage("Bob", "read")
    seen = len(bob.frames)
    ada.privateMessage("Bob", "in flight")
    bob.drop()
    ada.privateMessage("Bob", "while away")
    page = reloadPage(bob, seen if knowsCount else None)
    assert texts(page) == ["in flight"] * knowsCount + ["while away"]
    assert texts(reloadPage(page, len(page.frames))) == []


def test_a_private_message_comes_once_after_an_ordinary_resume(start):
    server = start()
    ada, bob = server.join("Ada"), server.join("Bob")
    bob.drop()
    ada.privateMessage("Bob", "hello")
    bob.resume()
    assert (texts(bob), texts(reloadPage(bob))) == (["hello"], [])


def test_a_private_message_that_could_not_be_kept_is_refused(start):
    server = start()
    ada, bob = server.join("Ada"), server.join("Bob")
    bob.drop()
    for number in range(100):
        ada.privateMessage("Bob", str(number))
        server.advance(0.1)
    with refused("busy"):
        ada.privateMessage("Bob", "one more")
    assert len(texts(reloadPage(bob))) == 100


def test_an_invitation_comes_again_after_a_reload(start):
    server = start()
    ada, bob = server.join("Ada"), server.login("Bob")
    sent = ada.request("invite", {"name": "Bob"})
    server.advance(10)
    page = reloadPage(bob)
    [invitation] = page.events("invitation")
    assert (invitation["id"], invitation["seconds"]) == (sent["id"], pytest.approx(sent["seconds"] - 10))
    assert page.request("answerInvitation", {"id": sent["id"], "accept": True})["name"] == "Hall"


def queue(*players):
    for player in players:
        player.request("enterQueue", {"game": "duel"})


def test_the_queue_waits_until_a_player_has_left_their_match(start):
    server = start()
    ada, _, room = match(server)
    room.isLocked = True
    others = [server.login(), server.login()]
    queue(ada, *others)
    server.advance(60)
    assert ada.roomId == room.id
    ada.leaveRoom()
    server.advance(2)
    assert ada.roomId == others[0].roomId != room.id


def test_a_seat_in_any_game_room_ends_the_wait_in_a_queue(start):
    server = start()
    ada, bob = server.login("Ada"), server.login("Bob")
    queue(bob)
    ada.request("createRoom", {"name": "Mine", "isGame": True})
    ada.joinRoom("Mine")
    bob.request("answerInvitation", {"id": ada.request("invite", {"name": "Bob"})["id"], "accept": True})
    assert bob.events("queueLeft") == [{"game": "duel", "reason": "left"}]


@pytest.mark.parametrize("order", [1, -1])
def test_the_queue_does_not_pair_people_with_a_block_between_them(start, order):
    server = start(options={"players": 2})
    ada, bob, cy = server.register("Ada"), server.register("Bob"), server.register("Cy")
    ada.request("setBlocked", {"name": "Bob"})
    queue(*[ada, bob][::order])
    server.advance(60)
    assert server.zone().roomCount == 1
    queue(cy)
    server.advance(2)
    assert server.zone().findRoom(cy.roomId).userCount == 2


def test_a_room_cannot_shrink_below_its_reserved_seats(start):
    server = start()
    _, _, room = match(server)
    api = server.extension(room).api
    api.reserveSeat(room, "somebody")
    with refused("badRequest"):
        api.changeRoom(room, maxUsers=2)
    api.changeRoom(room, maxUsers=3)
    assert room.isFull


def test_a_second_login_takes_up_the_role_that_the_account_has_now(start):
    server = start()
    ada = server.register("Ada", "admin")
    ada.joinMe()
    server._complete(server.registry.zones["test"].features.need(Accounts).repository.setRole(ada.key, "user"))
    assert server.login("Ada", password="password").user["role"] == "user"


def test_a_second_login_that_is_refused_late_costs_no_seat_and_sees_nothing(start):
    class Picky(ZoneExtension):
        @event
        async def loginRequest(self, request):
            await self.api.loginUser(request.session, request.nick)
            if request.params:
                raise Refusal("outdated", "Update the game.")

    server = start(extensions={"picky": Picky})
    _, bob, room = match(server)
    outdated = server.connect()
    with refused("outdated"):
        outdated.login("Ada", password="password", params={"version": 1})
    server.advance(1)
    assert (len(outdated.received), bob.state["heard"][-1]) == (1, "back Ada")
    assert server.login("Ada", password="password").roomId == room.id


def test_a_waiting_match_holds_none_of_the_players_other_seats(start):
    server = start()
    ada, bob, room = match(server)
    ada.joinRoom("Hall", leave=False)
    leaveBoth(server, ada, bob)
    server.advance(31)
    assert server.zone().userByKey(ada.key).rooms == (room,)


def test_a_client_that_was_away_when_it_was_replaced_is_told_so(start):
    server = start()
    ada, _, _ = match(server)
    ada.drop()
    server.login("Ada", password="password")
    with refused("replaced"):
        ada.resume()


def test_a_match_that_has_waited_replays(tmp_path):
    class Pausing(Match):
        @event
        def userAway(self, away):
            self.state.heard.append(str(self.room.isWaiting))

    with MemoryServer(Pausing, isGame=True, record=True, data=tmp_path) as server:
        server.join().drop()
        assert server.extension().state.heard == ["True"]
    checkReplay(next(tmp_path.glob("recordings/*.replay")), Pausing)
