import pytest

from reynard import RoomExtension, ZoneExtension, command
from reynard.config import ConfigError
from support.checks import oneZone, refused


class Lobby(ZoneExtension):
    @command
    async def pair(self, user, key: str, isOn: bool = True):
        await (self.api.friends.add if isOn else self.api.friends.remove)(user.key, key)
        return [friend["name"] for friend in (await self.api.friends.list(key))["friends"]]


class Table(RoomExtension):
    durable = True


@pytest.fixture(params=[False, True], ids=["open", "by permission"])
def needsPermission(request):
    return request.param


@pytest.fixture
def server(start, needsPermission):
    rooms = {"Hall": {"autoJoin": True, "extension": {"use": Table}}}
    friends = {"needsPermission": needsPermission}
    return start(extensions={"lobby": Lobby}, accounts=True, friends=friends, matchmaking=True, rooms=rooms)


@pytest.fixture
def pair(server):
    ada, bob = server.register("Ada"), server.register("Bob")
    ada.request("addFriend", {"name": "bob"})
    bob.request("addFriend", {"name": "Ada"})
    ada.clear(), bob.clear()
    return ada, bob


def names(client, kind="friends"):
    return [each["name"] for each in client.request("getFriends")[kind]]


def presence(client):
    return [each["isOnline"] for each in client.events("friendChanged")]


def test_a_friend_is_seen_to_come_and_go_and_the_list_survives_a_crash(server, pair):
    ada, bob = pair
    bob.close()
    server.login(token=bob.token)
    assert presence(ada) == [False, True]
    server.restart(crash=True)
    friends = server.login(token=ada.token).request("getFriends")["friends"]
    assert friends == [{"key": bob.key, "name": "Bob", "isOnline": False, "variables": {}}]


def test_friend_variables_reach_friends_alone_and_outlast_the_visit(server, pair):
    ada, bob = pair
    stranger = server.register("Cy")
    bob.request("setFriendVariables", {"variables": {"mood": "away"}})
    with refused("tooLarge"):
        bob.request("setFriendVariables", {"variables": {"mood": "x" * 9000}})
    bob.close()
    assert [each["variables"] for each in ada.events("friendChanged")] == [{"mood": "away"}] * 2
    assert ada.request("getFriends")["friends"][0]["variables"] == {"mood": "away"}
    assert presence(stranger) == []


def test_removing_ends_presence_and_with_permission_ends_it_for_both(server, pair, needsPermission):
    ada, bob = pair
    ada.request("removeFriend", {"name": "Bob"})
    assert (names(ada), names(bob)) == ([], [] if needsPermission else ["Ada"])
    assert len(bob.events("friendRemoved")) == needsPermission
    bob.close()
    assert (ada.events("friendRemoved"), presence(ada)) == ([{"key": bob.key, "name": "Bob"}], [])


@pytest.mark.parametrize("needsPermission", [True])
@pytest.mark.parametrize("accept", [True, False])
def test_a_request_waits_for_its_answer_even_offline(server, accept):
    ada, bob = server.register("Ada"), server.register("Bob")
    bob.close()
    ada.request("addFriend", {"name": "Bob"})
    with refused("noSuchRequest"):
        ada.request("answerFriendRequest", {"name": "Bob", "accept": True})
    bob = server.login(token=bob.token)
    assert (names(ada), presence(ada), names(bob, "requests")) == ([], [], ["Ada"])
    bob.request("answerFriendRequest", {"name": "Ada", "accept": accept})
    assert (names(ada), names(bob), names(bob, "requests")) == (["Bob"] * accept, ["Ada"] * accept, [])
    assert presence(ada) == [True] * accept


@pytest.mark.parametrize("needsPermission", [True])
def test_the_one_who_was_asked_hears_that_a_request_is_withdrawn(server):
    ada, bob = server.register("Ada"), server.register("Bob")
    for op in ("addFriend", "removeFriend"):
        ada.request(op, {"name": "Bob"})
    assert (bob.events("friendRequestEnded"), names(bob, "requests")) == ([{"key": ada.key, "name": "Ada"}], [])


def test_a_blocked_user_gets_through_with_nothing_and_is_not_told(server, pair):
    ada, bob = pair
    ada.request("setBlocked", {"name": "Bob"})
    bob.joinMe()
    bob.privateMessage("Ada", "let me in")
    bob.request("invite", {"name": "Ada"})
    ada.request("setFriendVariables", {"variables": {"mood": "calm"}})
    server.advance(100)
    assert ada.events("privateMessage") == ada.events("invitation") == ada.events("invitationEnded") == []
    assert presence(bob) == [False]
    assert bob.request("getFriends")["friends"][0]["variables"] == {}
    ada.request("setBlocked", {"name": "Bob", "isBlocked": False})
    bob.privateMessage("Ada", "thanks")
    assert ([each["text"] for each in ada.events("privateMessage")], presence(bob)) == (["thanks"], [False, True])


@pytest.mark.parametrize("needsPermission", [True])
def test_a_blocked_user_cannot_ask_to_be_a_friend(server):
    ada, bob = server.register("Ada"), server.register("Bob")
    bob.request("addFriend", {"name": "Ada"})
    ada.request("setBlocked", {"name": "Bob"})
    bob.request("addFriend", {"name": "Ada"})
    assert (len(ada.events("friendRequest")), names(ada, "requests"), names(ada, "blocked")) == (1, [], ["Bob"])


def test_a_block_and_presence_hold_for_a_user_who_resumes_after_a_crash(server, pair):
    ada, bob = pair
    ada.joinMe()
    ada.request("setBlocked", {"name": "Bob"})
    server.restart(crash=True)
    ada.resume()
    server.login(token=bob.token).privateMessage("Ada", "again")
    assert (ada.events("privateMessage"), presence(ada)) == ([], [True])


@pytest.mark.parametrize("registered", ["blocker", "blocked", "neither"])
def test_guests_can_block_and_be_blocked(server, registered):
    ada = (server.register if registered == "blocker" else server.login)("Ada")
    bob = (server.register if registered == "blocked" else server.login)("Bob")
    for isBlocked in (True, False):
        ada.request("setBlocked", {"name": "bob", "isBlocked": isBlocked})
        assert names(ada, "blocked") == ["Bob"] * isBlocked
        bob.privateMessage("Ada", str(isBlocked))
    assert [each["text"] for each in ada.events("privateMessage")] == ["False"]


@pytest.mark.parametrize("op", ["addFriend", "setBlocked"])
@pytest.mark.parametrize(("name", "code"), [("Ada", "badRequest"), ("Nobody", "noSuchUser"), ("", "noSuchUser")])
def test_only_another_account_can_be_listed(server, op, name, code):
    with refused(code):
        server.register("Ada").request(op, {"name": name})


def test_a_list_is_bounded(start):
    server = start(accounts=True, friends=True, limits={"maxFriends": 1})
    ada, *_ = (server.register(name) for name in ("Ada", "Bob", "Cy"))
    ada.request("addFriend", {"name": "Bob"})
    with refused("listFull"):
        ada.request("addFriend", {"name": "Cy"})
    assert names(ada) == ["Bob"]


@pytest.mark.parametrize("needsPermission", [True])
def test_simultaneous_requests_to_one_user_all_arrive(server):
    star, fans = server.register("Star"), [server.register(f"Fan{number}") for number in range(15)]
    sent = [fan.send("addFriend", {"name": "Star"}) for fan in fans]
    assert [each.result() for each in sent] == [None] * 15
    assert len(names(star, "requests")) == len(star.events("friendRequest")) == 15


def test_an_extension_makes_and_ends_friendships(server):
    ada, bob = server.register("Ada"), server.register("Bob")
    assert (ada.call("pair", key=bob.key), presence(bob)) == (["Ada"], [True])
    assert (ada.call("pair", key=bob.key, isOn=False), names(ada)) == ([], [])
    with refused("noSuchUser"):
        ada.call("pair", key=server.login().key)


def test_a_reload_switches_friends_on_for_those_who_are_there(start):
    server = start(accounts=True)
    ada, bob = server.register("Ada"), server.register("Bob")
    with refused("notAllowed"):
        names(ada)
    server.reload(oneZone(accounts=True, friends=True))
    ada.request("addFriend", {"name": "Bob"})
    bob.close()
    assert presence(ada) == [True, False]
    with pytest.raises(ConfigError, match="friends needs the section `accounts`"):
        server.reload(oneZone(friends=True))


def test_a_blocked_user_cannot_take_up_a_request_that_came_before_the_block(start):
    server = start(accounts=True, friends={"needsPermission": True})
    ada, eve = server.register("Ada"), server.register("Eve")
    ada.request("addFriend", {"name": "Eve"})
    ada.request("setBlocked", {"name": "Eve"})
    eve.request("addFriend", {"name": "Ada"})
    eve.request("setFriendVariables", {"variables": {"status": "You cannot get rid of me"}})
    assert ada.events("friendChanged") == []


def test_friend_variables_are_sent_only_when_they_change_and_not_without_bound(server, pair):
    ada, bob = pair
    for variables in ({"large": "x" * 8000}, {}, {"large": "x" * 8000}):
        bob.request("setFriendVariables", {"variables": variables})
    assert len(ada.events("friendChanged")) == 1
    with refused("busy"):
        for number in range(40):
            bob.request("setFriendVariables", {"variables": {"n": number}})


def test_only_an_online_friend_can_be_located(server, pair):
    ada, bob = pair
    stranger = server.register("Cy")
    bob.joinMe(), stranger.joinMe()
    hall = server.zone().findRoom("Hall").id
    assert [ada.request("locateFriend", {"name": name}) for name in ("bob", "Cy", "Nobody")] == [[hall], [], []]
    bob.request("setBlocked", {"name": "Ada"})
    assert ada.request("locateFriend", {"name": "Bob"}) == []
