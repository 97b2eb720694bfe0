from support.fair import GAME, writeFair
from support.http import PASSWORD, Admin, fetch
from support.processes import runReynard
from support.sockets import RawClient


def farewellOf(client):
    client.readToEnd()
    return next(each["data"] for each in client.received if each.get("event") == "disconnected")


def loginError(server, nick, zone="plain", **more):
    return RawClient(server).request("login", {"zone": zone, "nick": nick, **more}).get("error")


def test_users_and_rooms_are_searched_and_paged_across_zones(fair, admin):
    names = ["Ada", "Édouard", "Bob", "<b>&édith"]
    clients = [
        RawClient(fair).join(name, zone) for name, zone in zip(names, ["fair", "fair", "plain", "plain"], strict=True)
    ]

    def found(kind, **query):
        page = admin.get(kind, **query)
        return [each["name"] for each in page[kind]], page["total"]

    assert found("users") == found("users", search="127.0.0.1") == (names, len(clients))
    assert found("users", offset=1, limit=2) == (names[1:3], 4)
    assert found("users", search=" ÉD") == ([names[1], names[3]], 2)
    assert found("users", search="éd", zone="plain") == ([names[3]], 1)
    assert found("rooms", search="ALL") == found("rooms", search="default") == (["Stall", "Hall"], 2)
    assert found("rooms", search=".*") == ([], 0)
    assert [(each["name"], each["userCount"], each["roomExtensions"]) for each in admin.get("zones")["zones"]] == [
        ("fair", 2, ["Stall"]),
        ("plain", 2, []),
    ]


def test_bad_requests_are_refused_with_their_cause(fair, admin):
    for method, path, data, refusal in (
        ("GET", "users", {"limit": 501}, (400, "badRequest")),
        ("GET", "users", {"zone": "nowhere"}, (404, "noSuchZone")),
        ("GET", "zones/fair/rooms/one", {}, (400, "badRequest")),
        ("GET", "zones/fair/rooms/99", {}, (404, "noSuchRoom")),
        ("GET", "recordings/store.sqlite", {}, (404, "noSuchRecording")),
        ("GET", "recordings/..%2Fstore.sqlite", {}, (404, "noSuchRoute")),
        ("GET", f"recordings/{'a' * 300}.replay", {}, (404, "noSuchRecording")),
        ("GET", "reload", {}, (405, "badRequest")),
        ("POST", "zones/fair/users/99/kick", {}, (404, "noSuchUser")),
        ("POST", "zones/fair/sanctions", {"kind": "ban", "address": "10.0.0.1", "second": 5}, (400, "badRequest")),
        ("POST", "zones/fair/sanctions", {"kind": "ban", "address": "nowhere"}, (400, "badRequest")),
        ("POST", "zones/fair/sanctions", {"kind": "ban"}, (400, "badRequest")),
        ("POST", "zones/fair/rooms", {"name": "stall"}, (409, "nameTaken")),
        ("POST", "zones/fair/rooms", {"name": "A", "password": ""}, (400, "badRequest")),
        ("POST", "zones/fair/rooms", {"name": "A", "maxSpectators": 1}, (400, "badRequest")),
        ("POST", "zones/fair/rooms", {"name": "A", "extension": "os:system"}, (400, "badRequest")),
        ("POST", "zones/fair/rooms", {"name": "A", "settings": {}}, (400, "badRequest")),
        ("POST", "zones/fair/rooms", {"name": "A", "extension": "Stall", "settings": {"a": 1}}, (400, "badRequest")),
        ("POST", "announcements", {"text": ""}, (400, "badRequest")),
        ("POST", "announcements", {"text": "Hi", "room": 1}, (400, "badRequest")),
    ):
        assert admin.refusal(method, path, **data) == refusal, (path, data)
    headers = {"authorization": f"Bearer {admin.token}", "content-type": "application/json"}
    for body in (b"{", b"[1]", b'{"text": "\xff"}', b'{"text": "\\ud800"}', b'{"text":' + b"[" * 30_000):
        assert fetch(fair, "/admin/api/announcements", "POST", body, headers).status == 400
    assert (admin.get("rooms")["total"], admin.get("zones/fair/sanctions")["sanctions"]) == (2, [])


def test_a_room_is_created_inspected_and_closed(fair, admin):
    options = {"isGame": True, "password": "sesame", "extension": "Stall", "settings": {"ticket": 5}}
    path = f"zones/fair/rooms/{admin.post('zones/fair/rooms', name='Tent', **options)['id']}"
    player = RawClient(fair).join("Ada", "fair")
    player.request("joinRoom", {"room": "Tent", "password": "sesame"})
    player.request("call", {"count": 2, "note": "<b>"}, cmd="buy")
    room = admin.get(path)
    assert room["state"] == {"coins": 10, "notes": {"0": "<b>"}}
    assert [(each["name"], each["playerId"]) for each in room["members"]] == [("Ada", 1)]
    assert room["codeVersion"] == admin.get("zones")["zones"][0]["codeVersion"] != ""
    admin.delete(path)
    assert player.readUntil(lambda each: each.get("event") == "roomLeft")["data"]["reason"] == "destroyed"
    assert admin.refusal("GET", path) == (404, "noSuchRoom")
    assert "sesame" not in admin.request("GET", "audit").text + fair.output


def test_kicks_mutes_and_bans_work_in_a_zone_without_moderation_and_outlast_a_restart(fair, admin):
    ada, bob = RawClient(fair).join("Ada", "plain"), RawClient(fair).join("Bob", "plain")
    admin.post(f"zones/plain/users/{bob.login['user']['id']}/kick", reason="Cool off.")
    assert farewellOf(bob) == {"code": "kicked", "message": "A moderator has disconnected you. Cool off."}
    mute = admin.post("zones/plain/sanctions", kind="mute", name="ada", reason="Hush.")
    assert ada.request("publicMessage", {"text": "Hi"})["error"]["message"] == "You are muted. Hush."
    admin.delete(f"zones/plain/sanctions/{mute['id']}")
    assert "ok" in ada.request("publicMessage", {"text": "Hi"})
    ban = admin.post("zones/plain/sanctions", kind="ban", name="Ada", reason="Spam.")
    assert farewellOf(ada) == {"code": "banned", "message": "You are banned. Spam."}
    fair.stop(), fair.start(), admin.logIn()
    assert (loginError(fair, "Other")["code"], loginError(fair, "Ada", "fair")) == ("banned", None)
    assert admin.get("zones/plain/sanctions")["sanctions"] == [ban | {"address": "127.0.0.1", "by": "Root"}]
    admin.delete(f"zones/plain/sanctions/{ban['id']}")
    assert loginError(fair, "Ada") is None


def test_a_guest_who_has_left_is_banned_by_key_and_every_zones_sanctions_are_listed(fair, admin):
    ada = RawClient(fair).join("Ada", "plain")
    listed = {"key": ada.login["user"]["key"], "name": "Ada"}
    ada.request("logout")
    heir = RawClient(fair).join("Ada", "plain")
    assert admin.refusal("POST", "zones/plain/sanctions", kind="mute", **listed) == (404, "noSuchUser")
    ban = admin.post("zones/plain/sanctions", kind="ban", guestAddress="192.0.2.1", **listed)
    other = admin.post("zones/plain/sanctions", kind="ban", address="192.0.2.1")
    admin.post("zones/fair/sanctions", kind="mute", address="192.0.2.2")
    assert "ok" in heir.request("publicMessage", {"text": "Hi"})
    rows = sorted((each["zone"], each["address"]) for each in admin.get("sanctions")["sanctions"])
    assert rows == [("fair", "192.0.2.2"), ("plain", "192.0.2.1"), ("plain", "192.0.2.1")]
    assert admin.delete(f"zones/plain/sanctions/{ban['id']}") == {"remaining": [other | {"address": "192.0.2.1"}]}
    assert admin.delete(f"zones/plain/sanctions/{other['id']}") == {"remaining": []}


def test_an_account_is_banned_alone_even_when_it_is_offline(fair, admin):
    client = RawClient(fair)
    client.request("register", {"zone": "fair", "nick": "Ada", "password": PASSWORD}), client.request("logout")
    admin.post("zones/fair/sanctions", kind="ban", name="Ada", seconds=3600)
    assert "You are banned until" in loginError(fair, "Ada", "fair", password=PASSWORD)["message"]
    assert loginError(fair, "Bob", "fair") is None


def test_announcements_reach_everybody_a_zone_or_a_room(fair, admin):
    inside, elsewhere, outside = RawClient(fair).join("A", "fair"), RawClient(fair).join("B", "plain"), RawClient(fair)
    outside.request("login", {"zone": "fair"})
    for text, to in (("room", {"zone": "fair", "room": 1}), ("zone", {"zone": "fair"}), ("all", {})):
        admin.post("announcements", text=text, **to)
    for client, texts in ((inside, ["room", "zone", "all"]), (outside, ["zone", "all"]), (elsewhere, ["all"])):
        client.request("ping")
        assert [each["data"]["text"] for each in client.received if each.get("event") == "announcement"] == texts


def test_errors_are_grouped_and_slow_handlers_come_first_and_are_logged_once(fair, admin):
    player = RawClient(fair).join("Ada", "fair")
    for cmd, data in (("fail", {"text": "one"}), ("fail", {"text": "<two>"}), *[("doze", {}), ("dozeLater", {})] * 2):
        player.request("call", data, cmd=cmd)
    [error] = admin.get("errors")["errors"]
    assert (error["count"], error["handler"], error["error"]) == (2, "fail", "ValueError: <two>")
    assert "raise ValueError(text)" in error["traceback"]
    # A busy machine can make any other handler slow too.
    handlers = admin.get("handlers")["handlers"]
    assert {("doze", 2), ("dozeLater", 2)} <= {
        (row["handler"], row["calls"]) for row in handlers if row["longest"] > 0.1
    }
    assert handlers == sorted(handlers, key=lambda row: -row["longest"])
    assert len(handlers) > 2 and admin.get("handlers", limit=2)["handlers"] == handlers[:2]
    fair.stop()
    for name in ("doze", "dozeLater"):
        assert fair.output.count(f" {name} of Gate in zone 'fair' blocked the event loop for") == 1


def test_a_reload_reports_its_result(fair, admin, tmp_path):
    before = admin.get("zones")["zones"][0]["codeVersion"]
    (tmp_path / "fair.py").write_text("def broken(:")
    failed = admin.post("reload")
    assert (failed["isReloaded"], "fair.py:1: SyntaxError" in failed["message"]) == (False, True)
    (tmp_path / "fair.py").write_text(GAME + "\nCHANGE = 1\n")
    done = admin.post("reload")
    after = admin.get("zones")["zones"][0]["codeVersion"]
    assert done["isReloaded"] and after != before and after in done["message"]
    assert admin.get("status")["lastReload"] == done
    writeFair(tmp_path, limits={"maxThreads": 1})
    partial = admin.post("reload")
    assert partial["message"].endswith(". These change only at a restart: maxThreads")
    assert [each["outcome"] for each in (partial, done, failed)] == ["partial", "ok", "failed"]
    assert [(each["outcome"], each["details"]["message"]) for each in admin.get("audit")["entries"][:3]] == [
        (each["outcome"], each["message"]) for each in (partial, done, failed)
    ]
    assert 'reynard_reloads_total{outcome="partial"} 1.0' in fetch(fair, "/metrics").text


def test_a_durable_room_outlasts_a_yaml_room_of_its_name_and_is_shown_while_it_sleeps(serve, tmp_path):
    def write(**rooms):
        writeFair(tmp_path, {"rooms": {"Stall": {"extension": {"use": "fair.py:Stall"}}, **rooms}})
        (tmp_path / "fair.py").write_text(GAME.replace("settings: Prices", "settings: Prices\n    durable = True"))
        return tmp_path / "server.yaml"

    server = serve(write())
    admin = Admin(server).setUp()
    tent, _ = (admin.post("zones/fair/rooms", name=name, extension="Stall") for name in ("Tent", "Tent (2)"))
    player = RawClient(server)
    player.request("login", {"zone": "fair"}), player.request("joinRoom", {"room": "Tent"})
    player.request("call", {"count": 7}, cmd="buy"), player.request("leaveRoom")
    write(tent={})
    server.stop(), server.start(), admin.logIn()
    names = {each["name"] for each in admin.get("rooms", zone="fair")["rooms"]}
    assert names == {"Stall", "tent", "Tent (2)", "Tent (3)"}
    assert "'Tent' of zone 'fair' is back as 'Tent (3)'" in server.output
    for _ in range(2):
        room = admin.get(f"zones/fair/rooms/{tent['id']}")
        assert (room["name"], room["isAsleep"], room["state"]["coins"]) == ("Tent (3)", True, 7)
    admin.delete("zones/fair/rooms/1")
    assert admin.refusal("POST", "zones/fair/rooms", name=" STALL") == (409, "nameTaken")


def test_a_downloaded_recording_replays(fair, admin, tmp_path):
    RawClient(fair).join("Ada", "fair").request("call", {"count": 1}, cmd="buy")
    assert admin.get("recordings", search="nothing") == {"recordings": [], "total": 0}
    [recording] = admin.get("recordings", search="stall")["recordings"]
    (tmp_path / "copy.replay").write_bytes(admin.request("GET", f"recordings/{recording['name']}").body)
    assert (tmp_path / "copy.replay").stat().st_size == recording["bytes"]
    runReynard("replay", tmp_path / "copy.replay").check_returncode()
    assert admin.get("audit")["entries"][0]["details"] == {"name": recording["name"]}


def test_the_audit_log_is_stored_paged_and_bounded(serve, tmp_path):
    server = serve(writeFair(tmp_path, limits={"maxAuditEntries": 55}))
    admin = Admin(server).setUp()
    for number in range(58):
        admin.post("announcements", text=f"{number}\nERROR forged")
    admin.refusal("DELETE", "zones/fair/rooms/99")
    server.stop(), server.start(), admin.logIn()
    first = admin.get("audit")
    rest = admin.get("audit", before=first["next"])
    assert ([each["id"] for each in first["entries"] + rest["entries"]], rest["next"]) == ([*range(61, 6, -1)], None)
    refused = first["entries"][1]
    expected = {"admin": "Root", "address": "127.0.0.1", "action": "closeRoom", "outcome": "noSuchRoom"}
    assert refused == refused | expected | {"details": {"zone": "fair", "room": 99}}
    assert "\nERROR forged" not in server.output


def test_refused_requests_are_audited_and_their_texts_cut_short(admin):
    admin.refusal("POST", "announcements", text="x" * 30_000)
    admin.refusal("POST", "announcements", txt="Hi")
    entries = [(each["action"], each["outcome"], each["details"]) for each in admin.get("audit")["entries"][:2]]
    assert entries == [("announce", "badRequest", {}), ("announce", "badRequest", {"text": "x" * 2000})]


def test_every_command_of_the_demo_has_a_schema(serve):
    admin = Admin(serve()).setUp()
    commands = {
        zone["name"]: admin.get(f"zones/{zone['name']}/commands")["commands"] for zone in admin.get("zones")["zones"]
    }
    update = next(each for each in commands["pixel"] if each["name"] == "upd")
    assert list(update["schema"]["properties"]) == ["on", "x", "y"]
    assert all(each["schema"]["type"] == "object" for found in commands.values() for each in found)
