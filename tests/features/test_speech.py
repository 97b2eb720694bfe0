"""A mute, the word filter and the flood limit hold on every way in which a client can write to others."""

import pytest

from reynard import ZoneExtension, command
from support.checks import refused


class Board(ZoneExtension):
    @command
    async def post(self, user, text: str):
        return await self.api.moderation.screen(user, text)


ZONE = {
    "accounts": {"profile": {"motto": "public", "email": "private"}},
    "variables": True,
    "friends": True,
    "allowCreateRoom": True,
    "extensions": {"board": Board},
    "rooms": {"Hall": {"autoJoin": True}, "Table": {"isGame": True}},
}
# Each request's data for a text, and how Bob gets to see it.
WAYS = {
    "setUserVariables": (lambda text: {"variables": {"a": [{"b": text}]}}, lambda bob: bob.events("userVariables")),
    "setRoomVariables": (lambda text: {"variables": {"topic": text}}, lambda bob: bob.events("roomVariables")),
    "setFriendVariables": (lambda text: {"variables": {"status": text}}, lambda bob: bob.request("getFriends")),
    "setProfile": (lambda text: {"profile": {"motto": text}}, lambda bob: bob.request("finger", {"name": "Ada"})),
    "objectMessage": (lambda text: {"object": {"say": text}}, lambda bob: bob.events("objectMessage")),
    "publicMessage": (lambda text: {"text": "Hi", "params": {"a": text}}, lambda bob: bob.events("publicMessage")),
    "privateMessage": (
        lambda text: {"to": "Bob", "text": "Hi", "params": {"a": text}},
        lambda bob: bob.events("privateMessage"),
    ),
}


@pytest.fixture
def meet(start):
    def meet(**moderation):
        server = start(moderation={"words": ["darn"], **moderation}, **ZONE)
        ada, bob = server.register("Ada"), server.register("Bob", "moderator")
        ada.joinMe(), bob.joinMe(), bob.request("addFriend", {"name": "Ada"})
        return ada, bob

    return meet


def visitor(server, name, address):
    client = server.connect(address)
    client.login(name)
    client.joinMe()
    return client


@pytest.mark.parametrize("op", WAYS)
def test_a_word_is_masked_and_a_muted_user_writes_nothing(meet, op):
    (ada, bob), (data, seenBy) = meet(), WAYS[op]
    ada.request(op, data("Oh darn it"))
    bob.request("mute", {"name": "Ada"})
    with refused("muted"):
        ada.request(op, data("Still here"))
    seen = str(seenBy(bob))
    assert ("Oh **** it" in seen, "darn" in seen, "Still here" in seen) == (True, False, False)


@pytest.mark.parametrize("op", WAYS)
def test_a_zone_can_refuse_instead(meet, op):
    (ada, _), (data, _) = meet(onBadWord="refuse"), WAYS[op]
    with refused("badWords"):
        ada.request(op, data("darn"))
    ada.request(op, data("dear"))


def test_a_word_in_a_key_is_refused_and_a_private_field_is_left_alone(meet):
    ada, bob = meet()
    with refused("badWords"):
        ada.request("setUserVariables", {"variables": {"a": {"darn": 1}}})
    bob.request("mute", {"name": "Ada"})
    assert ada.request("setProfile", {"profile": {"email": "darn@example.com"}}) == {"email": "darn@example.com"}


def test_a_muted_user_names_no_room_but_can_still_play(meet):
    ada, bob = meet()
    ada.request("setUserVariables", {"variables": {"avatar": "cat", "status": "Grr"}})
    bob.request("mute", {"name": "Ada"})
    with refused("muted"):
        ada.request("createRoom", {"name": "Bob is unfair"})
    ada.request("setUserVariables", {"variables": {"avatar": "cat", "status": None, "x": 1}})
    ada.request("objectMessage", {"object": {"x": 1}})
    ada.joinRoom("Table"), bob.joinRoom("Table")
    ada.request("objectMessage", {"object": {"move": "e4"}})
    assert [each["object"] for each in bob.events("objectMessage")] == [{"x": 1}, {"move": "e4"}]


def test_an_extension_screens_its_own_commands(meet):
    ada, bob = meet()
    assert ada.call("post", text="darn") == "****"
    bob.request("mute", {"name": "Ada"})
    with refused("muted"):
        ada.call("post", text="Hello")


def test_a_guests_mute_covers_the_guests_at_that_address_until_it_ends(start):
    server = start(accounts=True, moderation=True)
    moderator, member, _ = (
        server.register("Mod", "moderator"),
        server.register("Ada"),
        visitor(server, "Rude", "192.0.2.1"),
    )
    mute = moderator.request("mute", {"name": "Rude", "seconds": 600})
    assert (mute["byAddress"], mute["guestsOnly"]) == (True, True)
    server.restart()
    again, neighbour = visitor(server, "Polite", "192.0.2.1"), server.connect("192.0.2.1")
    with refused("muted"):
        again.publicMessage("Hi")
    neighbour.login(token=member.token)
    neighbour.privateMessage("Polite", "Hi")
    visitor(server, "Rude", "192.0.2.2").publicMessage("Hi")
    server.advance(600)
    again.publicMessage("Hi")


def test_a_new_connection_and_a_new_name_reset_neither_a_guests_count_nor_their_warnings(start):
    server = start(moderation={"flood": {"messages": 2, "warnings": 1}})
    classmate, eve = visitor(server, "Classmate", "192.0.2.1"), visitor(server, "Eve", "192.0.2.1")
    eve.publicMessage("1"), eve.publicMessage("2"), classmate.publicMessage("Hi")
    with refused("flooding"):
        eve.publicMessage("3")
    eve.logout()
    visitor(server, "Far", "192.0.2.2").publicMessage("Hi")
    eva = visitor(server, "Eva", "192.0.2.1")
    eva.send("publicMessage", {"text": "4"})
    server.advance(0)
    assert eva.events("disconnected")[0]["code"] == "flooding"
    classmate.publicMessage("Hi")
    server.advance(5)
    visitor(server, "Evi", "192.0.2.1").publicMessage("Sorry")
