import pytest

from support.checks import oneZone, refused


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ada", "aDA"),
        ("Zo\u00eb", "Zoe\u0308"),
        ("Stra\u00dfe", "STRASSE"),
        ("Ada", "\uff21\uff44\uff41"),
        ("Ada", "A\u200bda\ufe0f"),
        ("Ada L", " ada \u00a0 l "),
        ("\u0390", "\u03aa\u0301"),
    ],
)
def test_names_that_read_alike_are_the_same_name(reynardServer, first, second):
    server = reynardServer(oneZone())
    server.login(first)
    with refused("nameTaken"):
        server.login(second)


@pytest.mark.parametrize("name", ["x" * 51, "a\nb", "a\x00", "\u202eadmin", "\u200b", "\u3164", "e" + "\u0301" * 9999])
def test_unusable_names_are_refused(reynardServer, name):
    server = reynardServer(oneZone())
    with refused("badName"):
        server.login(name)
    assert server.zone().users == []


def test_a_name_is_shown_as_typed(reynardServer):
    assert reynardServer(oneZone()).login(" <b>Zoe\u0308</b> %s 🦊 ").user["name"] == "<b>Zo\u00eb</b> %s 🦊"


def test_guests_get_names_that_are_free(reynardServer):
    server = reynardServer(oneZone())
    server.login("guest_1")
    assert [server.login(blank).user["name"] for blank in ("", "  ")] == ["Guest_2", "Guest_3"]


def test_a_guest_key_is_never_reused(reynardServer):
    server = reynardServer(oneZone())
    client = server.login("Ada")
    key = client.key
    client.logout()
    assert client.login("Ada")["key"] != key


def test_a_full_zone_refuses_until_somebody_leaves(reynardServer):
    server = reynardServer(oneZone(maxUsers=1))
    first = server.login("Ada")
    with refused("zoneFull"):
        server.login("Bob")
    first.close()
    assert server.login("Ada").user["name"] == "Ada"


def test_zones_share_neither_names_nor_rooms(reynardServer):
    server = reynardServer({"zones": {"a": {"rooms": {"Hall": {}}}, "b": {}}})
    server.login("Ada", "a")
    server.login("Bob", "a")
    outsider = server.login("Ada", "b")
    with refused("noSuchRoom"):
        outsider.joinRoom(server.zone("a").findRoom("Hall").id)
    with refused("noSuchUser"):
        outsider.privateMessage("Bob", "hello")


def test_requests_need_exactly_one_login(reynardServer):
    client = reynardServer(oneZone()).connect()
    with refused("notLoggedIn"):
        client.joinMe()
    with refused("noSuchZone"):
        client.request("login", {"zone": "other"})
    client.login("Ada")
    with refused("alreadyLoggedIn"):
        client.login("Bob")


@pytest.mark.parametrize("loggedOut", [False, True])
def test_a_connection_without_a_login_is_closed(reynardServer, loggedOut):
    server = reynardServer(oneZone())
    idle, present = server.connect(), server.login("Ada")
    if loggedOut:
        idle.login("Bob")
        server.advance(100)
        idle.logout()
    server.advance(59)
    idle.request("ping")
    server.advance(1)
    assert not idle.isConnected
    assert idle.events("disconnected")[0]["code"] == "loginTimeout"
    assert present.isConnected
