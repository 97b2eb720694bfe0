"""Passwords and kicks keep people out."""

from itertools import count

import pytest

from reynard import ZoneExtension, command
from support.checks import oneZone, refused


class Usher(ZoneExtension):
    @command
    def enter(self, user, password: str | None = None):
        room = self.zone.findRoom("Vault")
        self.api.joinRoom(user, room, password=password or room.password)

    @command
    async def search(self, user):
        return [room.name for room in await self.api.findRooms({"map": "harbour"})]


def zoneWith(password):
    variables = {"variables": {"map": "harbour"}}
    return {
        "accounts": True,
        "variables": True,
        "allowCreateRoom": True,
        "matchmaking": {"games": {"duel": {"players": 3, "choices": {"map": ["desert"]}}}},
        "extensions": {"usher": Usher},
        "rooms": {"Vault": {"password": password, **variables}, "Hall": {"autoJoin": True, **variables}},
    }


@pytest.fixture
def server(start):
    return start(**zoneWith("sesame"))


def visitor(server, name="", address="192.0.2.1"):
    client = server.connect(address)
    client.login(name)
    return client


def join(client, password):
    client.request("joinRoom", {"room": "Vault", "password": password})


def guess(client, times, attempt=join):
    for number in range(times):
        with refused("wrongPassword"):
            attempt(client, f"guess{number}")


@pytest.mark.parametrize("attempt", [join, lambda client, password: client.call("enter", password=password)])
def test_five_wrong_passwords_stop_even_the_right_one_for_a_while(server, attempt):
    eve = visitor(server, "Eve")
    guess(eve, 5, attempt)
    eve.logout()
    eve = visitor(server, "EVE")
    with refused("tooManyAttempts"):
        attempt(eve, "sesame")
    attempt(visitor(server, "Classmate"), "sesame")
    server.advance(300)
    attempt(eve, "sesame")


def test_new_names_and_new_addresses_give_only_so_many_more_guesses(server):
    member, numbers = visitor(server, "Member", "198.51.100.1"), count()
    for host in range(10):
        for _ in range(10):
            guess(visitor(server, f"Eve{next(numbers)}", f"192.0.2.{host}"), 5)
        with refused("tooManyAttempts"):
            join(visitor(server, "", f"192.0.2.{host}"), "sesame")
        if not host:
            join(member, "sesame")
    late = visitor(server, "Late", "198.51.100.2")
    with refused("tooManyAttempts"):
        join(late, "sesame")
    # Those who need not guess still get in.
    late.request("answerInvitation", {"id": member.request("invite", {"name": "Late"})["id"], "accept": True})
    visitor(server).call("enter")


def test_giving_no_password_is_no_guess(server):
    ada = visitor(server)
    guess(ada, 10, lambda client, _: join(client, None))
    join(ada, "sesame")


def found(client, **options):
    page = client.request("findRooms", {"where": {"map": "harbour"}, **options})
    return [room["name"] for room in page["rooms"]], page["next"]


def test_only_members_the_owner_and_extensions_find_a_password_room_by_its_variables(server):
    ada, eve = visitor(server), visitor(server)
    room = ada.request("createRoom", {"name": "Den", "password": "secret"})
    ada.request("setRoomVariables", {"room": room["id"], "variables": {"map": "harbour"}})
    assert found(eve) == found(eve, limit=1) == (["Hall"], None)
    join(ada, "sesame")
    assert found(ada)[0] == eve.call("search") == ["Vault", "Hall", "Den"]
    assert found(ada, after=found(ada, limit=1)[1])[0] == ["Hall", "Den"]


def test_a_password_that_a_reload_sets_or_removes_counts_at_once(server):
    eve = visitor(server)
    for password, names in ((None, ["Vault", "Hall"]), ("sesame", ["Hall"])):
        server.reload(oneZone(**zoneWith(password)))
        assert found(eve)[0] == names


def kickedFromDen(server, victim):
    owner = visitor(server, "Owner", "198.51.100.1")
    owner.joinRoom(owner.request("createRoom", {"name": "Den"})["id"])
    victim.joinRoom("Den")
    owner.request("kickFromRoom", {"name": victim.user["name"]})
    return owner


def test_a_kick_holds_for_a_while_against_a_new_name_but_not_against_those_who_were_there(server):
    classmate, rude = visitor(server, "Classmate"), visitor(server, "Rude")
    kickedFromDen(server, rude)
    for client in (rude, again := visitor(server, "Polite")):
        with refused("roomLocked"):
            client.joinRoom("Den")
    classmate.joinRoom("Den"), visitor(server, "Far", "192.0.2.2").joinRoom("Den"), rude.joinRoom("Hall")
    server.advance(300)
    rude.joinRoom("Den"), again.joinRoom("Den")


def test_a_kick_follows_an_account_to_another_address(server):
    kickedFromDen(server, rude := server.register("Rude"))
    (again := server.connect("192.0.2.9")).login(token=rude.token)
    with refused("roomLocked"):
        again.joinRoom("Den")


def test_on_loopback_a_kick_goes_by_name_and_connection(server):
    kickedFromDen(server, rude := server.login("Rude"))
    rude.logout(), rude.login("Polite")
    for client in (rude, server.login("Rude")):
        with refused("roomLocked"):
            client.joinRoom("Den")
    server.login("Other").joinRoom("Den")


def test_only_the_owners_invitation_undoes_a_kick(server):
    owner, friend = kickedFromDen(server, rude := visitor(server, "Rude")), server.login("Friend")
    friend.joinRoom("Den")
    with refused("roomLocked"):
        rude.request("answerInvitation", {"id": friend.request("invite", {"name": "Rude"})["id"], "accept": True})
    rude.request("answerInvitation", {"id": owner.request("invite", {"name": "Rude"})["id"], "accept": True})


@pytest.mark.parametrize("where", [{}, {"map": "desert"}])
def test_a_quick_join_finds_the_kicked_another_room(server, where):
    moderator, rude, request = (
        server.register("Mod", "moderator"),
        visitor(server, "Rude"),
        {"game": "duel", "where": where},
    )
    first = moderator.request("quickJoin", request)["id"]
    assert rude.request("quickJoin", request)["id"] == first
    moderator.request("kickFromRoom", {"name": "Rude"})
    second = rude.request("quickJoin", request)["id"]
    assert visitor(server, "Polite").request("quickJoin", request)["id"] == second != first
