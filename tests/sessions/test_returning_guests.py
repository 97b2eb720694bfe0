import attrs
import pytest

from reynard import LoginRequest, RoomExtension, User, ZoneExtension, command, event
from support.checks import refused


@attrs.define
class Moves:
    keys: list[str] = attrs.Factory(list)


class Table(RoomExtension[Moves]):
    durable = True

    @command
    def move(self, user: User):
        self.state.keys.append(user.key)
        return self.state.keys


class Door(ZoneExtension):
    @event
    async def loginRequest(self, request: LoginRequest):
        await self.api.loginUser(request.session, request.nick)


class Desk(ZoneExtension):
    @command
    async def reward(self, user: User, loser: str):
        await self.api.accounts.setProfile(user.key, {"title": "Champion"})
        self.api.ratings.report("final", {user.key: 1, loser: 2})


ROOMS = {"Hall": {}, "Table": {"isGame": True, "extension": {"use": Table}}}
CLUB = {"accounts": {"profile": {"title": "public"}, "secondLogin": "refuse"}, "ratings": True, "friends": True}
ZONES = {
    "plain": {"rooms": ROOMS},
    "custom": {"rooms": ROOMS, "extensions": {"door": {"use": Door}}},
    "club": {"rooms": ROOMS, "extensions": {"desk": {"use": Desk}}, "moderation": True, **CLUB},
}
inEveryZone = pytest.mark.parametrize("zone", ZONES)


@pytest.fixture
def server(reynardServer):
    return reynardServer({"zones": ZONES})


@inEveryZone
def test_a_guest_has_the_same_key_and_name_after_a_restart(server, zone):
    first = server.login("Åda", zone)
    server.restart()
    server.advance(86400)
    second = server.login("", zone, guestToken=first.guestToken)
    assert (second.key, second.user["name"]) == (first.key, "Åda")
    assert server.login("", zone).key != first.key


@inEveryZone
def test_a_token_is_issued_without_a_write(server, zone):
    before = server.store.contents()
    assert server.login("", zone, guestToken=server.login("Ada", zone).guestToken).guestToken
    assert server.store.contents() == before


@inEveryZone
@pytest.mark.parametrize("absence", ["connected", "away", "restart"])
def test_a_returning_guest_takes_their_seat_over(server, zone, absence):
    first = server.login("Ada", zone)
    first.joinRoom("Table")
    first.call("move")
    {"connected": lambda: None, "away": first.drop, "restart": server.restart}[absence]()
    second = server.login("Ada", zone, guestToken=first.guestToken)
    assert second.call("move") == [first.key] * 2
    assert server.zone(zone).userCount == 1
    with refused("replaced"):
        first.resume()


@inEveryZone
def test_a_name_is_not_kept_for_a_guest_who_has_left(server, zone):
    ada = server.login("Ada", zone)
    ada.logout()
    other = server.login("Ada", zone)
    with refused("nameTaken"):
        server.login("Ada", zone, guestToken=ada.guestToken)
    back = server.login("", zone, guestToken=ada.guestToken)
    assert (back.key, back.user["name"][:6], other.isConnected) == (ada.key, "Guest_", True)


def test_a_guest_outside_a_match_can_take_another_name_if_it_is_free(server):
    ada, _ = server.login("Ada"), server.login("Bob")
    ada.joinRoom("Hall")
    with refused("nameTaken"):
        server.login("Bob", guestToken=ada.guestToken)
    assert ada.isConnected
    renamed = server.login("Cy", guestToken=ada.guestToken)
    assert (renamed.key, renamed.user["name"], ada.isConnected) == (ada.key, "Cy", False)


@inEveryZone
def test_only_a_token_that_this_zone_has_signed_is_taken(server, reynardServer, zone):
    ada, bob = server.login("Ada", zone), server.login("Bob", zone)
    otherZone = server.login("Ada", next(name for name in ZONES if name != zone))
    otherServer = reynardServer({"zones": ZONES}, seed=1).login("Ada", zone)
    forged = bob.guestToken.replace(bob.key, ada.key)
    for token in (forged, ada.guestToken[:-1], "", "gt.é", otherZone.guestToken, otherServer.guestToken):
        with refused("badToken"):
            server.login("Eve", zone, guestToken=token)
    assert ada.isConnected
    assert not any(ada.guestToken.encode() in frame for frame in bob.frames)


def test_a_guest_who_registers_keeps_their_key_and_seat_and_the_token_ends(server):
    guest = server.login("Ada", "club")
    guest.joinRoom("Table")
    account = server.register("Ada", zone="club", guestToken=guest.guestToken)
    assert (account.user["role"], account.guestToken, account.call("move")) == ("user", None, [guest.key])
    with refused("badToken"):
        server.login("", "club", guestToken=guest.guestToken)
    with refused("badToken"):
        server.register("Second", zone="club", guestToken=guest.guestToken)
    account.close()
    with refused("badToken"):
        server.login("Eve", "club", guestToken=guest.guestToken)
    assert server.login("", "club", token=account.token).key == guest.key


def test_a_guest_registers_on_their_connection_and_is_an_account_also_after_a_crash(server):
    ada, bob = server.login("Ada", "club"), server.register("Bob", zone="club")
    guestToken, key = ada.guestToken, ada.key
    ada.joinRoom("Table")
    ada.call("move")
    assert (ada.registerGuest()["role"], ada.key, ada.events("roomLeft")) == ("user", key, [])
    ada.request("addFriend", {"name": "Bob"})
    bob.request("addFriend", {"name": "Ada"})
    assert bob.request("locateFriend", {"name": "Ada"}) == [ada.roomId]
    with refused("notAllowed"):
        ada.registerGuest()
    server.restart(crash=True)
    ada.resume()
    assert (ada.user["role"], ada.call("move")) == ("user", [key] * 2)
    with refused("badToken"):
        server.login("", "club", guestToken=guestToken)
    ada.close()
    assert server.login("", "club", token=ada.token).key == key


@pytest.mark.parametrize(
    "keys",
    [
        {"accounts": False},
        {"accounts": {"allowRegistration": False}},
        {"forbid": ["register"]},
        {"extensions": {"door": {"use": Door}}},
    ],
)
def test_what_guards_register_also_stops_a_guest_who_is_logged_in(reynardServer, keys):
    with refused("notAllowed"):
        reynardServer({"zones": {"club": {"accounts": True, **keys}}}).login("Ada").registerGuest()


def test_a_refused_registration_leaves_the_guest_as_they_were(server):
    guest, _ = server.login("Ada", "club"), server.login("Bob", "club")
    with refused("nameTaken"):
        server.register("Bob", zone="club", guestToken=guest.guestToken)
    assert guest.isConnected
    assert server.login("", "club", guestToken=guest.guestToken).key == guest.key


def test_the_account_of_a_former_guest_is_a_full_account(server):
    guest, bob = server.login("Ada", "club"), server.register("Bob", "moderator", "club")
    guest.joinRoom("Hall")
    ada = server.register("Ada", zone="club", guestToken=guest.guestToken)
    ada.call("reward", loser=bob.key)
    ada.request("addFriend", {"name": "Bob"})
    bob.request("addFriend", {"name": "Ada"})
    assert bob.request("finger", {"name": "Ada"})["profile"] == {"title": "Champion"}
    assert bob.request("locateFriend", {"name": "Ada"}) == [ada.roomId]
    assert [each["name"] for each in bob.request("getLeaderboard")["entries"]] == ["Ada", "Bob"]
    bob.request("ban", {"name": "Ada"})
    server.restart()
    with refused("banned"):
        server.login("Ada", "club", password="password")


def test_a_token_leads_around_no_mute(server):
    guest, moderator = server.login("Ada", "club"), server.register("Mod", "moderator", "club")
    moderator.request("mute", {"name": "Ada"})
    guest.close()
    moved = server.connect("203.0.113.9")
    moved.login("Other", "club", guestToken=guest.guestToken)
    moved.joinRoom("Hall")
    with refused("muted"):
        moved.publicMessage("hello")
