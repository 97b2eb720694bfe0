"""SmartFoxServer 1.x clients on a real server, held to the exact spelling of its frames."""

import hashlib
import json
import re
from pathlib import Path
from xml.etree import ElementTree

from support.flash import FlashClient
from support.sockets import RawClient

POLICY = "<cross-domain-policy><allow-access-from domain='*' to-ports='{}' /></cross-domain-policy>"


def system(action, room, content=""):
    return f"<msg t='sys'><body action='{action}' r='{room}'>{content}</body></msg>"


def variable(name, kind, value, flags=""):
    return f"<var n='{name}' t='{kind}'{flags}><![CDATA[{value}]]></var>"


def test_the_policy_comes_first_and_on_request_and_then_the_version_is_checked(park, flash):
    client = flash()
    assert client.read() == POLICY.format(park.smartfoxPort)
    client.send("<policy-file-request/>", system("verChk", 0, "<ver v='158' />"), system("verChk", 0, "<ver v='9' />"))
    frames = [client.read() for _ in range(4)]
    assert frames == [POLICY.format(park.smartfoxPort), system("apiOK", 0), system("apiKO", 0), None]


def test_logins_and_their_failures(flash):
    ann, other = flash(), flash()
    assert ann.login("a<b>&'\" é") == "<login n='a&lt;b&gt;&amp;&apos;&quot; é' id='1' mod='0'/>"
    assert other.login("x", "nowhere", answer="logKO") == "<login e='There is no zone of that name.' />"
    assert "is taken" in other.login("a<B>&'\" É", answer="logKO")
    assert "after all" in other.login("doomed", answer="logKO")
    assert other.unclaimed[1:] == []
    assert "mod='1'" in other.login("Mod")
    assert other.ask("logout") == ""
    assert "n='Guest_1'" in other.login("")


def test_a_password_is_checked_in_the_clear_or_hashed_with_the_random_key(park, flash):
    client = flash()
    assert "Say the word" in client.login("Secret", password="barley", answer="logKO")
    client.login("Secret", password="sesame")
    client.ask("logout")
    key = re.fullmatch(r"<k>([\w-]{11,20})</k>", client.ask("rndK"))[1]
    assert key not in flash().ask("rndK")
    client.login("Secret", password=hashlib.md5(f"{key}barley".encode()).hexdigest(), answer="logKO")
    client.login("Secret", password=hashlib.md5(f"{key}sesame".encode()).hexdigest())
    client.ask("logout")
    native = RawClient(park)
    assert "error" in native.request("login", {"zone": "chat", "nick": "Secret"})
    assert "ok" in native.request("login", {"zone": "chat", "nick": "Secret", "password": "sesame"})
    native.request("logout")
    native.request("register", {"zone": "chat", "nick": "Argon", "password": "correct horse"})
    client.login("Argon", password="wrong horse", answer="logKO")
    assert "n='Argon'" in client.login("Argon", password="correct horse")


def test_rooms_are_listed_joined_counted_and_left(flash):
    ann, bob = flash(), flash().enter("bob", None)
    ann.login("ann")
    assert ann.ask("getRmList", answer="rmList").startswith(
        "<rmList><rm id='1' priv='0' temp='0' game='0' ucnt='0' maxu='50' maxs='0'><n><![CDATA[Hall]]></n></rm>"
        "<rm id='2' priv='1' temp='0' game='1' ucnt='0' scnt='0' maxu='1' maxs='4'><n><![CDATA[Duel]]></n></rm>"
        "<rm id='3' priv='0' temp='0' game='0' ucnt='0' lmb='1' maxu='100000' maxs='0'><n><![CDATA[Limbo]]></n></rm>"
    )
    assert ann.ask("autoJoin", answer="joinOK") == (
        f"<pid id='0'/><vars>{variable('topic', 's', 'hi')}</vars>"
        "<uLs r='1'><u i='2' m='0'><n><![CDATA[ann]]></n><vars /></u></uLs>"
    )
    assert bob.next("uCount") == "<msg t='sys'><body action='uCount' r='1' u='1'></body></msg>"
    bob.join("Hall")
    assert ann.next("uER") == system("uER", 1, "<u i='1' m='0'><n><![CDATA[bob]]></n><vars /></u>")
    assert bob.join("Duel", "joinKO") == "<error msg='That is not the password of Duel.' />"
    bob.join("Attic", leave=0)
    assert "<u i='1' m='0' s='0' p='1'>" in bob.join("Duel", pwd="pw", old=1)
    assert ann.next("userGone") == system("userGone", 1, "<user id='1' />")
    assert bob.ask("leaveRoom", "<rm id='4' />", 4) == "<rm id='4' />"
    assert "<pid id='0'/>" in bob.join("Hall", old=4)
    bob.carrier.close()
    ann.next("userGone")


def test_spectators_switch_and_a_failure_leaves_the_player_id_as_it_was(flash):
    ann, bob = flash().enter("ann"), flash().enter("bob")
    ann.join("Duel", pwd="pw")
    assert bob.join("Duel", pwd="pw", spec=1).startswith("<pid id='-1'/>")
    assert bob.ask("swSpec", room=2) == "<pid id='-1' />"
    assert ann.ask("swSpec", room=2) == "<pid id='1' />"
    assert ann.ask("swPl", room=2) == "<pid id='-1' />"
    assert bob.content("swPl") == "<pid id='-1' u='1' />"
    assert bob.ask("swSpec", room=2) == "<pid id='1' />"
    assert ann.content("swSpec") == "<pid id='1' u='2' />"
    bob.send("%xt%duel%score%2%")
    assert bob.next("%xt%state") == "%xt%state%2%1%"
    assert "<var n='_cmd' t='s'>state</var><var n='points' t='n'>1</var>" in ann.next("'points' t='n'>1")


def test_a_created_game_is_announced_before_it_is_joined_and_goes_once_empty(flash):
    ann, bob = flash().enter("ann"), flash().enter("bob", None)
    variables = variable("map", "s", "ice", " pr='1' pe='1'") + variable("n", "n", 3, " pr='0' pe='0'")
    room = "<room tmp='1' gam='{}' spec='4' exit='1' jas='0'><name>{}</name><pwd>pw</pwd><max>2</max>{}</room>"
    game = room.format(1, "Game", f"<xt n='ext' s='game.as' /><vars>{variables}</vars>")
    added = "<rm id='5' priv='1' temp='1' game='1' max='2' spec='4' limbo='0'><name><![CDATA[Game]]></name>{}</rm>"
    assert variable("map", "s", "ice") in ann.ask("createRoom", game, 1, "joinOK")
    assert ann.content("roomAdd") == added.format(f"<vars>{variable('n', 'n', 3)}{variable('map', 's', 'ice')}</vars>")
    assert bob.content("roomAdd") == added.format("<vars />")
    assert "already" in bob.ask("createRoom", game, answer="createRmKO")
    bob.ask("createRoom", room.format(0, "Den", f"<vars>{variables}</vars>"), answer="roomAdd")
    assert variable("map", "s", "ice") in ann.next("[Den]") + ann.join("Den", pwd="pw")
    for client in (ann, bob):
        assert client.next("roomDel") == "<msg t='sys'><body action='roomDel'><rm id='5'/></body></msg>"
    ann.send("%xt%ext%raze%-1%Den%")
    assert (ann.content("leaveRoom"), ann.content("roomDel")) == ("<rm id='6' />", "<rm id='6'/>")


def test_a_long_list_and_a_crowded_room_come_in_frames_that_clients_accept(park, flash):
    client = flash().enter("ann", None)
    client.send("%xt%ext%build%-1%190%")
    client.next("189 日")
    late = flash().enter("bob", None)
    late.settle()
    assert late.rooms == client.rooms
    crowd = [RawClient(park).join(f"crowd{number}", "chat") for number in range(6)]
    for each in crowd:
        each.request("setUserVariables", {"variables": {"story": "x" * 8000}})
    late.join("Hall")
    late.settle()
    assert len(late.members[1]) == 7


def test_chat_reaches_native_users_and_back_as_the_same_text(park, flash):
    ann, native, mod = flash().enter("ann"), RawClient(park).join("nat", "chat"), flash().enter("Mod", None)
    ann.system("pubMsg", "<txt><![CDATA[a&lt;b&gt;&amp;lt; é😀 ]]&gt;\r]]></txt>", 1)
    assert native.readUntil(lambda each: each.get("event") == "publicMessage")["data"]["text"] == "a<b>&lt; é😀 ]]>\r"
    assert ann.content("pubMsg") == "<user id='1' /><txt><![CDATA[a&lt;b&gt;&amp;lt; é😀 ]]&gt;\r]]></txt>"
    native.request("privateMessage", {"to": "ann", "text": "]]></txt>\0<x>"})
    assert ann.next("prvMsg") == system(
        "prvMsg", 1, "<user id='2' /><txt><![CDATA[]]&gt;&lt;/txt&gt;�&lt;x&gt;]]></txt>"
    )
    ann.system("prvMsg", "<txt rcp='3'>psst</txt>", 1)
    assert mod.content("prvMsg") == "<user id='1' /><txt><![CDATA[psst]]></txt>"
    for target in ("t='u' id='1'", "t='r' id='1'", "t='z' id='0'"):
        mod.system("modMsg", f"<txt {target}>Hush</txt>")
        assert ann.content("modMsg") == "<user id='3' /><txt><![CDATA[Hush]]></txt>"
    assert "moderator" in ann.ask("modMsg", "<txt t='z' id='0'>Hush</txt>", answer="dmnMsg")
    assert ann.ask("roundTrip", answer="roundTripRes") == ""
    ann.send("%xt%ext%expel%-1%")
    assert ann.content("dmnMsg") == "<user id='0' /><txt><![CDATA[Off you go.]]></txt>"
    assert ann.read() is None


def test_somebody_who_came_unannounced_is_announced_before_they_speak(flash):
    ann, bob = flash().enter("ann", "Limbo"), flash().enter("bob", "Limbo")
    assert ann.settle() == []
    bob.system("pubMsg", "<txt>boo</txt>")
    ann.next("pubMsg"), ann.next("userGone")
    ann.join("Hall")
    bob.send("%xt%ext%sneak%-1%Hall%")
    bob.next("joinOK")
    bob.system("pubMsg", "<txt>boo</txt>")
    ann.next("pubMsg")
    assert ann.members[1] == {1, 2}


def test_the_count_is_put_right_after_a_late_announcement(flash):
    ann, bob = flash().enter("ann"), flash().enter("bob", None)
    bob.send("%xt%ext%sneak%-1%Hall%")
    ann.next("action='uCount' r='1' u='2'")
    bob.system("pubMsg", "<txt>boo</txt>")
    ann.next("pubMsg")
    ann.ask("roundTrip", answer="roundTripRes")
    assert [frame[:47] for frame in ann.unclaimed[-2:]] == [
        "<msg t='sys'><body action='uER' r='1'><u i='2' ",
        "<msg t='sys'><body action='uCount' r='1' u='2'>",
    ]


def test_variables_and_their_owners(park, flash):
    ann, bob, native = flash().enter("ann"), flash().enter("bob"), RawClient(park).join("nat", "chat")
    values = variable("s", "s", "a<&") + variable("n", "n", 1.5) + variable("b", "b", 1)
    ann.system("setUvars", f"<vars>{values}</vars>", 1)
    assert bob.content("uVarsUpdate") == f"<vars>{values}</vars><user id='1' />"
    heard = native.readUntil(lambda each: each.get("event") == "userVariables")
    assert heard["data"]["changes"] == {"s": "a<&", "n": 1.5, "b": True}
    ann.send("%xt%ext%dress%-1%fez%")
    assert ann.content("uVarsUpdate") == f"<vars>{variable('hat', 's', 'fez')}</vars><user id='1' />"
    native.request("setRoomVariables", {"variables": {"a'": "]]>", "list": [1]}})
    odd = variable("a&apos;", "s", "]]]]><![CDATA[>") + variable("list", "s", "[1]")
    assert ann.content("rVarsUpdate") == bob.content("rVarsUpdate") == f"<vars>{odd}</vars>"

    def write(client, name, flags="", keep=""):
        client.system("setRvars", f"<vars{keep}>{variable(name, 'n', client.id, flags)}</vars>", 1)
        return client.settle()

    write(ann, "mine", " pr='1'"), write(ann, "lent"), write(ann, "lasting", " pe='1'")
    assert "belongs to somebody else" in write(bob, "mine")[-1]
    write(bob, "lent", keep=" so='0'")
    ann.join("Attic")
    assert bob.content("rVarsUpdate") == f"<vars>{variable('mine', 'x', '')}{variable('lent', 'x', '')}</vars>"


def test_a_client_that_returns_to_a_room_loses_the_variables_that_have_gone(flash):
    ann = flash().enter("ann", "Attic")
    ann.ask("setRvars", f"<vars>{variable('mine', 'n', 1)}</vars>", 4, "rVarsUpdate")
    ann.join("Hall")
    assert ann.join("Attic").startswith("<pid id='0'/><vars />")
    assert ann.settle() == [system("rVarsUpdate", 4, f"<vars>{variable('mine', 'x', '')}</vars>")]


def test_refused_user_variables_are_taken_back(flash):
    ann = flash().enter("ann")
    ann.system("setUvars", f"<vars>{variable('hat', 's', 'fez')}</vars>", 1)
    ann.system("setUvars", f"<vars>{variable('hat', 's', 'x' * 9000)}{variable('new', 'n', 1)}</vars>", 1)
    update, error = ann.settle()
    kept = variable("hat", "s", "fez") + variable("new", "x", "")
    assert update == system("uVarsUpdate", 1, f"<vars>{kept}</vars><user id='1' />")
    assert "tooLarge" in error


def test_variables_that_swell_in_xml_cost_nobody_a_room_or_a_user(park, flash):
    early, native = flash().enter("ann"), RawClient(park).join("nat", "chat")
    swollen = {"a": "]]>" * 1300, "b": "]]>" * 1300}
    native.request("joinRoom", {"room": "Attic"})
    assert "ok" in native.request("setUserVariables", {"variables": swollen})
    assert "ok" in native.request("setRoomVariables", {"variables": swollen})
    native.request("joinRoom", {"room": "Hall", "leave": False})
    late = flash().enter("bob", None)
    late.join("Attic")
    assert late.members[4] == {2, 3}
    for client, action in ((early, "uVarsUpdate"), (late, "uVarsUpdate"), (late, "rVarsUpdate")):
        told = [ElementTree.fromstring(client.next(action)).find("body/vars/var") for _ in swollen]
        assert {each.get("n"): each.text for each in told} == swollen


def test_objects_go_to_the_others_or_to_those_named(park, flash):
    ann, bob, native = flash().enter("ann"), flash().enter("bob"), RawClient(park).join("nat", "chat")
    members = "<var n='s' t='s'>a&lt;</var><obj t='a' o='l'><var n='0' t='n'>1</var><var n='1' t='x' /></obj>"
    ann.system("asObjG", "<![CDATA[<dataObj><var n='_$$_' t='s'>3,</var></dataObj>]]>", 1)
    ann.system("asObj", f"<![CDATA[<dataObj>{members}</dataObj>]]>", 1)
    assert bob.content("dataObj") == f"<user id='1' /><dataObj><![CDATA[<dataObj>{members}</dataObj>]]></dataObj>"
    objects = [native.readUntil(lambda each: each.get("event") == "objectMessage")["data"]["object"] for _ in "12"]
    assert objects == [{}, {"s": "a<", "l": [1, None]}]


def test_extensions_are_answered_in_the_form_that_was_used(flash):
    client = flash().enter("ann")
    call = "<var n='name' t='s'>ext</var><var n='cmd' t='s'>add</var>"
    call += "<obj t='a' o='param'><var n='x' t='n'>1.0</var><var n='y' t='n'>2</var></obj>"
    client.send(
        f"<msg t='xt'><body action='xtReq' r='1'><![CDATA[<dataObj>{call}</dataObj>]]></body></msg>",
        '{"t":"xt","b":{"x":"ext","c":"add","r":1,"p":{"x":1,"y":2}}}',
        "%xt%ext%add%1%1%2%",
        "~xt~ext~echo~-1~5%6~",
        "%xt%ext%add%-1%one%2%",
    )
    answer = "<dataObj><var n='_cmd' t='s'>add</var><var n='sum' t='n'>3</var></dataObj>"
    assert client.settle() == [
        f"<msg t='xt'><body action='xtRes' r='-1'><![CDATA[{answer}]]></body></msg>",
        '{"b":{"r":-1,"o":{"_cmd":"add","sum":3}},"t":"xt"}',
        "%xt%add%1%3%",
        "~xt~echo~-1~5%6~",
        "%xt%error%-1%add%badRequest%Expected `int`, got `str` - at `$.x`%",
    ]
    client.send(json.dumps({"t": "xt", "b": {"x": "", "c": "shout", "p": ["add", ["50%\0", None, True, {"a": 1}]]}}))
    assert client.settle() == ['%xt%add%-1%50％�%%1%{"a":1}%']


def test_buddies(flash):
    ann, bob = flash().enter("Ann"), flash().enter("Bob")
    assert ann.ask("loadB", answer="bList") == "<bList></bList>"
    assert ann.ask("addB", "<n>Nobody</n>", answer="bUpd") == "<err><![CDATA[There is no account of that name.]]></err>"
    assert ann.ask("roomB", "<b id='2' />") == "<br r='-1' />"
    ann.system("addB", "<n>bob</n>")
    assert bob.content("bPrm") == "<n><![CDATA[Ann]]></n>"
    assert "Ann" in bob.ask("bPrm", "<n res='g'>Ann</n>", answer="bAdd")
    assert ann.content("bAdd") == "<b s='1' i='2' x='0'><n><![CDATA[Bob]]></n></b>"
    assert ann.ask("roomB", "<b id='2' />") == "<br r='1' />"
    bob.system("setBvars", "<vars><var n='mood'><![CDATA[<ok>]]></var></vars>")
    mood = "<v n='mood'><![CDATA[<ok>]]></v>"
    assert ann.content("bUpd") == f"<b s='1' i='2' x='0'><n><![CDATA[Bob]]></n><vs>{mood}</vs></b>"
    assert ann.ask("loadB", answer="bList") == "<bList></bList>"
    bob.system("setB", "<n x='1'>Ann</n>")
    assert ann.content("bUpd").startswith("<b s='0' i='-1'")
    assert ann.ask("roomB", "<b id='2' />") == "<br r='-1' />"
    bob.ask("logout")
    bob.login("Bob")
    assert (
        bob.ask("loadB", answer="bList")
        == f"<mv>{mood}</mv><bList><b s='1' i='1' x='1'><n><![CDATA[Ann]]></n></b></bList>"
    )
    bob.system("clearB")
    assert ann.content("remB") == "<n><![CDATA[Bob]]></n>"


def test_every_recorded_request_is_understood_and_a_malformed_one_costs_only_itself(flash):
    """The frames are what SmartFoxServer's Java client 1.5.8 (BSD-3-Clause, GOTOANDPLAY snc) sent to a mock server."""
    client = flash().enter("bob")
    unreadable = ("malformed", "There is no action", " needs ", "Expected a", "Expected XML", "There is no type")
    lines = Path(__file__).with_name("requests1.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == 69
    for record in map(json.loads, lines):
        client.send(record["frame"])
        answers = "".join(client.settle())
        # The command `cmd` takes none of the recorded arguments, and Bob is only a guest.
        complaints = [each for each in unreadable if each in re.sub("Expected at most|That needs", "", answers)]
        assert complaints == ([] if record["isWellFormed"] else ["malformed"]), (record, answers)


def test_any_well_formed_spelling_is_read(flash):
    client = flash()
    client.send(
        '\ufeff<?xml version="1.0"?>\r\n<msg  t = "sys">\r\n <!-- it\'s me -->\n <body r="0"\r\n action="login">'
        '<login z="&#99;hat"><pword/><nick>a&amp;<![CDATA[b]]></nick></login></body>\r\n</msg>\r\n'
    )
    assert "n='a&amp;b'" in client.content("logOK")


def test_what_cannot_be_read_is_refused_and_the_connection_goes_on(flash):
    client = flash().enter("ann")
    deep = "<obj o='a' t='o'>" * 2000 + "</obj>" * 2000
    for frame, cause in (
        ("<!DOCTYPE m [<!ENTITY a 'b'>]><msg t='sys'><body action='roundTrip'>&a;</body></msg>", "DTD"),
        (system("asObj", 1, "<![CDATA[<!DOCTYPE dataObj SYSTEM 'x'><dataObj/>]]>"), "DTD"),
        (system("pubMsg", 1, "<txt>&nbsp;</txt>"), "undefined entity"),
        (system("asObj", 1, f"<![CDATA[<dataObj>{deep}</dataObj>]]>"), "too deeply"),
        ('{"t":"xt","b":{"x":"","c":"echo","p":' + "[" * 30_000, "too deeply"),
        ('{"t":"xt","b":{"x":"","c":"echo","p":' + "[" * 40 + "]" * 40 + "}}", "too deeply"),
        ("<a>" * 20_000, "malformed"),
        (system("joinRoom", 1, "<room id='one' />"), "action='joinKO'"),
        (system("joinRoom", 1, "<room id='2' pwd='a'&<' />"), "action='joinKO'"),
        (system("kick", 1), "no action"),
        (b"\xff\xfe", "UTF-8"),
        ("hello", "Expected XML"),
    ):
        client.send(frame, "")
        [answer] = client.settle()
        assert cause in answer


def test_the_settings_choose_the_policy_and_show_variables_in_the_list(serve, tmp_path):
    (tmp_path / "server.yaml").write_text(
        "listen: {smartfox: 0}\n"
        "smartfox: {domains: ['*.example.com'], pushPolicy: false, listVariables: true}\n"
        "zones: {chat: {variables: true, rooms: {Hall: {variables: {topic: hi}},\n"
        "  Vault: {password: sesame, variables: {plan: hidden}}}}}\n"
    )
    server = serve("server.yaml")
    client = FlashClient(server)
    client.send(system("verChk", 0, "<ver v='158' />"), "<policy-file-request/>")
    policy = POLICY.replace("*", "*.example.com").format(server.smartfoxPort)
    assert [client.read(), client.read()] == [system("apiOK", 0), policy]
    client.login("ann")
    listed = client.ask("getRmList", answer="rmList")
    assert (variable("topic", "s", "hi") in listed, "Vault" in listed, "hidden" in listed) == (True, True, False)
    client.carrier.close()


def test_wrong_room_passwords_are_throttled(flash):
    client = flash().enter("guesser", None)
    for password in ("a", "b", "c", "d", "e", "pw"):
        refusal = client.ask(
            "joinRoom", f"<room id='2' pwd='{password}' spec='0' leave='0' old='-1' />", answer="joinKO"
        )
        assert ("Too many attempts" in refusal) == (password == "pw")


def test_a_restart_keeps_no_seat_for_a_client_that_cannot_resume(serve):
    server = serve()
    for _ in range(2):
        client = FlashClient(server).enter("ann", "Gallery", "pixel")
        server.stop()
        client.carrier.close()
        server.start()
    assert "n='ann'" in FlashClient(server).login("ann", "pixel")


def test_an_unlisted_room_is_hidden_from_these_clients_too(park, flash):
    eve, host = flash(), RawClient(park)
    eve.login("Eve")
    host.request("login", {"zone": "chat", "nick": "Host"})
    room = host.request("createRoom", {"name": "Secret", "isListed": False})["ok"]["id"]
    host.request("joinMe")
    host.request("joinRoom", {"room": room, "leave": False})
    host.request("privateMessage", {"to": "Eve", "text": "hello"})
    eve.content("prvMsg")
    assert "Secret" not in eve.ask("getRmList", answer="rmList") + "".join(eve.unclaimed)
    assert "no such room" in eve.ask(
        "joinRoom", f"<room id='{room}' pwd='' spec='0' leave='0' old='-1' />", answer="joinKO"
    )
