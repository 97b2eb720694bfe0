import pytest

from reynard import RoomExtension, ZoneExtension, command
from reynard.config import ConfigError
from reynard.features.moderation.words import WordFilter
from support.checks import refused


class Warden(ZoneExtension):
    @command
    def punish(self, user, options):
        self.api.moderation.ban(**options)
        self.api.moderation.announce(self.api.moderation.mask("A darn cheat has gone."), self.zone)

    @command
    def seat(self, user):
        self.api.joinRoom(user, self.zone.findRoom("Hall"))


@pytest.fixture
def server(start):
    moderation = {"words": ["darn", "heck*"], "flood": {"messages": 3, "seconds": 10, "warnings": 2}}
    return start(extensions={"warden": Warden}, accounts=True, moderation=moderation, allowCreateRoom=True)


@pytest.fixture
def moderator(server):
    return server.register("Mod", "moderator")


def visitor(server, name, address):
    client = server.connect(address)
    client.login(name)
    return client


def test_a_kick_gives_its_reason_and_lets_the_user_come_back(server, moderator):
    rude = server.join("Rude")
    moderator.request("kick", {"name": "rude", "reason": "Mind your manners."})
    assert rude.events("disconnected") == [
        {"code": "kicked", "message": "A moderator has disconnected you. Mind your manners."}
    ]
    with refused("noSession"):
        rude.resume()
    assert server.login("Rude").isConnected


def test_a_ban_outlasts_a_crash_and_ends_on_time(server, moderator):
    rude = server.register("Rude")
    moderator.request("ban", {"name": "Rude", "reason": "Cheating.", "seconds": 3600})
    assert rude.events("disconnected") == [
        {"code": "banned", "message": "You are banned until 2023-11-14 23:13 UTC. Cheating."}
    ]
    server.restart(crash=True, downtime=3599)
    for credentials in ({"token": rude.token}, {"password": "password"}):
        with refused("banned"):
            server.login("Rude", **credentials)
    server.advance(1)
    assert server.login(token=rude.token).isConnected
    assert server.login(token=moderator.token).request("getSanctions")["sanctions"] == []


def test_an_offline_account_can_be_banned_and_the_ban_lifted_for_good(server, moderator):
    rude = server.register("Rude")
    rude.close()
    ban = moderator.request("ban", {"name": "Rude"})
    assert moderator.request("getSanctions") == {"sanctions": [ban], "next": None}
    assert (ban["by"], ban["until"], ban["byAddress"]) == ("Mod", None, False)
    moderator.request("liftSanction", {"id": ban["id"]})
    server.restart(crash=True)
    assert server.login(token=rude.token).isConnected


@pytest.mark.parametrize(
    ("address", "same", "other"),
    [("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"), ("2001:db8::1", "2001:db8::2%eth0", "2001:db8:0:1::1")],
)
def test_a_ban_by_address_covers_that_network_but_not_its_moderators(server, moderator, address, same, other):
    _, neighbour, stranger = (visitor(server, *each) for each in (("Rude", address), ("Twin", same), ("Far", other)))
    moderator.request("ban", {"name": "Rude", "byAddress": True})
    assert (neighbour.isConnected, stranger.isConnected) == (False, True)
    stranger.address = same
    with refused("banned"):
        stranger.resume()
    server.restart()
    for op in ("login", "register"):
        with refused("banned"):
            server.connect(same).request(
                op, {"zone": "test", "nick": "New", **({"password": "x" * 8} if op != "login" else {})}
            )
    assert server.connect(same).login(token=moderator.token)["role"] == "moderator"


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"name": "Guest"}, "notRegistered"),
        ({"name": "Nobody"}, "noSuchUser"),
        ({"name": "Mod"}, "notAllowed"),
        ({"name": "Ada", "seconds": 0}, "badRequest"),
        ({"name": "Ada", "seconds": 1e300}, "badRequest"),
        ({"name": "Ada", "reason": "x" * 2001}, "badRequest"),
        ({"name": "Socket", "byAddress": True}, "badRequest"),
    ],
)
def test_a_bad_ban_changes_nothing(server, moderator, data, code):
    server.login("Guest"), server.register("Ada"), visitor(server, "Socket", "")
    with refused(code):
        moderator.request("ban", data)
    assert (server.zone().userCount, moderator.request("getSanctions")["sanctions"]) == (4, [])


def test_a_mute_stops_chat_across_logins_until_it_ends(server, moderator):
    rude = server.register("Rude")
    moderator.request("mute", {"name": "Rude", "seconds": 60, "reason": "Shouting."})
    assert rude.events("muted") == [{"reason": "Shouting.", "until": server.now() + 60}]
    rude = server.login(token=rude.token)
    rude.joinMe()
    for speak in (lambda: rude.publicMessage("hey"), lambda: rude.privateMessage("Mod", "hey")):
        with refused("muted"):
            speak()
    server.advance(60)
    rude.privateMessage("Mod", "sorry")
    assert [each["text"] for each in moderator.events("privateMessage")] == ["sorry"]


def test_sanctions_come_in_pages_and_the_mute_of_a_guest_without_an_address_goes_with_the_guest(server, moderator):
    guests = [visitor(server, "", "") for _ in range(101)]
    for guest in guests:
        moderator.request("mute", {"name": guest.user["name"]})
    first = moderator.request("getSanctions")
    last = moderator.request("getSanctions", {"after": first["next"]})
    assert len({each["name"] for each in first["sanctions"] + last["sanctions"]}) == 101
    guests[0].close()
    assert moderator.request("getSanctions")["next"] is None


def test_an_announcement_reaches_whom_it_names(reynardServer):
    zone = {"accounts": True, "moderation": True, "rooms": {"Hall": {"autoJoin": True}}}
    server = reynardServer({"zones": {"a": zone, "b": {}}})
    admin, clients = server.register("Root", "admin"), [server.login("Ada"), server.join(), server.login(zone="b")]
    for text, to in (("one", {"name": "Ada"}), ("room", {"room": "Hall"}), ("zone", {}), ("all", {"everywhere": True})):
        admin.request("announce", {"text": text, **to})
    heard = [[each["text"] for each in client.events("announcement")] for client in clients]
    assert heard == [["one", "zone", "all"], ["room", "zone", "all"], ["all"]]
    assert clients[0].events("announcement")[0]["user"]["role"] == "admin"


def test_an_extension_bans_without_waiting_and_announces(server):
    rude, other = visitor(server, "Rude", "192.0.2.1"), server.login()
    other.call("punish", options={"address": "192.0.2.1", "reason": "Too fast."})
    assert rude.events("disconnected")[0]["message"] == "You are banned. Too fast."
    assert other.events("announcement") == [{"user": None, "text": "A **** cheat has gone."}]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Darn it, DARN!", "**** it, ****!"),
        ("darning a sock", "darning a sock"),
        ("heckler, check", "*******, check"),
        ("ｄａｒｎ dárn da\u0301rn d\u200barn", "**** **** ***** *****"),
        ("daRn1 ⓓⓐⓡⓝ da\x00rn da\x7frn", "***** **** ***** *****"),
        ("BigDarn99 darn_it", "********* ****_it"),
        ("你好笨蛋啊 <b>", "你好**啊 <b>"),
        ("你是darn吗 d\u3099arn da\u3164rn", "你是****吗 ***** *****"),
        ("d\u0430rn Big\u041deck", "**** *******"),
    ],
)
def test_the_filter_masks_whole_words_in_any_disguise(text, masked):
    assert WordFilter(["darn", "heck*", "*笨蛋*"]).mask(text) == masked


@pytest.mark.parametrize(
    ("word", "text", "masked"),
    [
        ("笨蛋", "你真是个笨蛋啊，笨\u200b蛋笨蛋", "你真是个**啊，*****"),
        ("傻b", "你个傻B啊", "你个**啊"),
        ("ばか", "おまえはばかだ は\u3099か", "おまえは**だ ***"),
        ("ばか", "はか ぱか ばが", "はか ぱか ばが"),
        ("はか", "ばか はが はか", "ばか はが **"),
        ("バカ", "ﾊﾞｶ ﾊｶ", "*** ﾊｶ"),
        ("바보", "이 바보야 바보ㅠㅠ 바본", "이 **야 **ㅠㅠ 바본"),
        ("โง่", "คุณโง่มาก โงน", "คุณ***มาก โงน"),
        ("मूर्ख", "मूर्ख मूरख", "***** मूरख"),
        ("мой", "МОЙ мои", "*** мои"),
        ("cop", "сор", "сор"),
        ("cabrón", "Cabron", "******"),
    ],
)
def test_the_filter_masks_the_word_and_no_other_in_any_script(word, text, masked):
    assert WordFilter([word]).mask(text) == masked


def test_chat_is_masked_and_names_are_refused(server):
    ada = server.join("Ada")
    ada.publicMessage("darn")
    ada.privateMessage("Ada", "what the heck")
    assert [each["text"] for each in ada.events("publicMessage") + ada.events("privateMessage")] == [
        "****",
        "what the ****",
    ]
    for request in (
        lambda: server.login("DarnCat"),
        lambda: server.register("heckler"),
        lambda: ada.request("createRoom", {"name": "The darn room"}),
        lambda: ada.request("createRoom", {"name": "Room", "group": "darn"}),
    ):
        with refused("badName"):
            request()


def test_a_zone_can_refuse_the_whole_message(start):
    ada = start(moderation={"words": ["darn"], "onBadWord": "refuse"}).join()
    with refused("badWords"):
        ada.publicMessage("darn")
    assert ada.events("publicMessage") == []


def test_a_flood_is_warned_and_then_kicked(server):
    ada, bob = server.join(), server.join()
    sent = [ada.send("publicMessage", {"text": "spam"}) for _ in range(8)]
    server.advance(0)
    codes = [each.answers[0].get("error", {}).get("code") for each in sent if each.answers]
    assert codes == [None] * 3 + ["flooding"] * 2
    assert (ada.events("disconnected")[0]["code"], len(bob.events("publicMessage"))) == ("flooding", 3)


def test_logging_in_again_does_not_reset_an_accounts_flood_limit(start):
    server = start(accounts=True, moderation=True)
    ada, eve = server.join("Ada"), server.register("Eve")
    for _ in range(10):
        eve.privateMessage("Ada", "Buy gold")
    eve.logout()
    eve.login(token=eve.token)
    with refused("flooding"):
        eve.privateMessage("Ada", "Buy gold")
    assert len(ada.events("privateMessage")) == 10


def test_logging_in_again_on_one_connection_does_not_end_a_guests_flood_limit(start):
    server = start(moderation=True)
    server.join("Ada")
    eve = server.login("Eve")
    for _ in range(10):
        eve.privateMessage("Ada", "Buy gold")
    eve.logout()
    eve.login("Eve")
    with refused("flooding"):
        eve.privateMessage("Ada", "Buy gold")


def test_warnings_are_forgotten_in_time(server):
    ada = server.join()
    for _ in range(3):
        for _ in range(5):
            ada.send("publicMessage", {"text": "spam"})
        server.advance(120)
    assert ada.isConnected


def test_a_zone_can_leave_joining_to_its_extensions(start):
    server = start(extensions={"warden": Warden}, forbid=["joinRoom", "joinMe", "createRoom"], allowCreateRoom=True)
    ada = server.login()
    for op, data in (("joinRoom", {"room": "Hall"}), ("joinMe", {}), ("createRoom", {"name": "Mine"})):
        with refused("notAllowed"):
            ada.request(op, data)
    ada.call("seat")
    assert ada.events("roomJoined")[0]["name"] == "Hall"


class Dice(RoomExtension):
    @command
    def roll(self, user):
        return 4


def test_a_client_attaches_only_the_extensions_that_the_zone_lists(start):
    server = start(allowCreateRoom=True, roomExtensions={"dice": {"use": Dice}})
    ada = server.login()
    for name in ("Dice", f"{Dice.__module__}:Dice", "pixelGallery", ""):
        with refused("notAllowed"):
            ada.request("createRoom", {"name": "Mine", "extension": name})
    ada.joinRoom(ada.request("createRoom", {"name": "Mine", "extension": "dice"})["id"])
    assert ada.call("roll") == 4


@pytest.mark.parametrize(
    ("zone", "cause"),
    [
        ({"forbid": ["joinroom"]}, "Did you mean 'joinRoom'"),
        ({"moderation": {"words": ["two words"]}}, "single words"),
        ({"moderation": {"words": ["*"]}}, "single words"),
        ({"moderation": "yes"}, "expected true or false"),
    ],
)
def test_a_mistake_in_the_yaml_is_explained(start, zone, cause):
    with pytest.raises(ConfigError, match=cause):
        start(**zone)
