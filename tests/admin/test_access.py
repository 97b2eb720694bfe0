import re
import shutil
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

from reynard.admin.access import Access
from reynard.admin.recordings import RecordingRoutes
from reynard.admin.rooms import RoomRoutes
from reynard.admin.server import ServerRoutes
from reynard.admin.users import UserRoutes
from support.fair import writeFair
from support.http import PASSWORD, Admin, fetch, setupCode
from support.processes import ROOT, runReynard
from support.sockets import RawClient

ENDPOINTS = [
    function.endpoint
    for cls in (Access, UserRoutes, RoomRoutes, ServerRoutes, RecordingRoutes)
    for function in vars(cls).values()
    if hasattr(function, "endpoint")
]
GUARDED = [
    (each.methods[0], "/".join(each.steps).format(zone="fair", user=1, room=1, id="a", name="a.replay"))
    for each in ENDPOINTS
    if not each.isPublic
]


def register(server, name):
    client = RawClient(server)
    return client, client.request("register", {"zone": "fair", "nick": name, "password": PASSWORD})["ok"]


def test_only_the_routes_for_getting_in_and_out_are_public():
    assert sorted(each.steps for each in ENDPOINTS if each.isPublic) == [
        ["login"],
        ["sessions", "end"],
        ["setup"],
        ["setup", "check"],
    ]


def test_no_route_works_without_an_admins_session(fair, admin):
    player, welcome = register(fair, "Ada")
    assert Admin(fair).refusal("POST", "login", name="Ada", password=PASSWORD) == (403, "notAllowed")
    # A game's page keeps this one, so it must be worth nothing here.
    ofGame = RawClient(fair).request("login", {"zone": "fair", "nick": "Root", "password": PASSWORD})["ok"]["token"]
    ended = Admin(fair).logIn()
    ended.post("logout")
    for token in (None, "é", welcome["token"], welcome["resumeToken"], ofGame, ended.token, setupCode(fair)):
        for method, path in [*GUARDED, ("GET", "nothing"), ("PUT", "zones")]:
            assert Admin(fair, token).refusal(method, path) == (401, "notLoggedIn"), (method, path)
    assert "ok" in player.request("joinMe")
    assert [each["action"] for each in admin.get("audit")["entries"]] == ["logout", "login", "setup"]


def test_no_route_answers_another_sites_page(fair, admin):
    for headers in ({"origin": "https://evil.example"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}):
        for method, path in [*GUARDED, ("POST", "login"), ("POST", "setup"), ("OPTIONS", "reload")]:
            reply = admin.request(method, path, headers)
            assert (reply.status, reply.headers["access-control-allow-origin"]) == (403, None), (method, path)
    assert admin.request("GET", "zones", {"origin": fair.url}).status == 200
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert fetch(fair, "/admin/api/login", "POST", f"name=Root&password={PASSWORD}", form).status == 400
    login = Admin(fair).request("POST", "login", name="Root", password=PASSWORD)
    assert (login.headers["set-cookie"], login.headers["cache-control"]) == (None, "no-store")
    assert "frame-ancestors 'none'" in fetch(fair, "/admin/").headers["content-security-policy"]


def test_the_setup_link_works_once_and_is_offered_only_while_there_is_no_admin(fair):
    stranger, earlier = Admin(fair), setupCode(fair)
    fair.stop(), fair.start()
    fair.waitFor(r"(?s)setup=.*setup=\S+")
    register(fair, "Ada")
    good = {"code": setupCode(fair), "name": "Root", "password": PASSWORD}
    for change, refusal in (
        ({"code": earlier}, (403, "notAllowed")),
        ({"code": ""}, (403, "notAllowed")),
        ({"password": "short"}, (400, "badPassword")),
        ({"name": "ada"}, (409, "nameTaken")),
    ):
        assert stranger.refusal("POST", "setup", **good | change) == refusal
    assert Admin(fair).setUp().get("zones")["zones"][0]["name"] == "fair"
    assert stranger.refusal("POST", "setup", **good | {"name": "Eve"}) == (403, "notAllowed")
    fair.stop(), fair.start()
    Admin(fair).logIn()
    fair.stop()
    assert (fair.output.count("#setup="), fair.output.count(good["code"]), PASSWORD in fair.output) == (2, 1, False)


def test_the_command_line_makes_and_unmakes_admins_at_once(fair, tmp_path):
    def user(*words, password=PASSWORD):
        runReynard("user", *words, "--data", tmp_path / "data", input=password or "").check_returncode()

    user("add", "Root", "--role", "admin")
    assert Admin(fair).refusal("POST", "setup", code=setupCode(fair), name="Eve", password=PASSWORD)[0] == 403
    first = Admin(fair).logIn()
    user("password", "Root")
    assert first.refusal("GET", "zones") == (401, "notLoggedIn")
    second = Admin(fair).logIn()
    user("role", "Root", "moderator")
    assert second.refusal("GET", "zones") == (401, "notLoggedIn")


def test_guesses_are_throttled(fair, admin):
    outcomes = [Admin(fair).refusal("POST", "login", name="Root", password="wrong") for _ in range(6)]
    assert outcomes == [(401, "wrongPassword")] * 5 + [(429, "tooManyAttempts")]
    assert Admin(fair).refusal("POST", "login", name="root", password=PASSWORD) == (429, "tooManyAttempts")


def test_the_settings_end_sessions_and_shut_the_console(fair, admin, tmp_path):
    def reloadWith(options):
        writeFair(tmp_path, admin=options)
        assert fair.reload().startswith("Reloaded")

    reloadWith({"sessionLifetime": 1e-6})
    assert Admin(fair).logIn().refusal("GET", "zones") == (401, "notLoggedIn")
    reloadWith({"allow": ["127.0.0.1"]})
    assert [admin.request("GET", "zones", each).status for each in ({}, {"x-forwarded-for": "127.0.0.1"})] == [200, 403]
    for options, status in (({"allow": ["10.0.0.0/8"]}, 403), (False, 404)):
        reloadWith(options)
        assert (fetch(fair, "/admin/").status, admin.request("GET", "zones").status) == (status, status)
    reloadWith({"realm": "staff"})
    assert admin.refusal("GET", "zones") == (401, "notLoggedIn")


def test_an_admin_can_watch_and_kick_while_the_store_is_locked_and_the_server_is_not_ready(fair, admin, tmp_path):
    player = RawClient(fair).join("Ada", "plain")
    with closing(sqlite3.connect(tmp_path / "data/store.sqlite", isolation_level=None)) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        reply = fetch(fair, "/readyz")
        assert (reply.status, reply.text, fetch(fair, "/healthz").status) == (503, "storeUnavailable\n", 200)
        admin.post(f"zones/plain/users/{player.login['user']['id']}/kick")
        player.readToEnd()
    deadline = time.monotonic() + 30
    while fetch(fair, "/readyz").text != "ready\n":
        assert time.monotonic() < deadline
        time.sleep(0.05)
    fair.waitFor(r"reynard.audit: 'Root' at 127.0.0.1: kick .*'Ada'.*: ok")


PROMOTER = """
from reynard import HttpResponse, ZoneExtension, command, route

class Promoter(ZoneExtension):
    @command
    async def promote(self, user, role: str) -> None:
        await self.api.accounts.setRole(user.key, role)

    @route("worker.js")
    def worker(self, request):
        return HttpResponse("", headers={"Service-Worker-Allowed": "/", "X-Other": "kept"})
"""


def servePromoter(serve, folder, **top):
    (folder / "promoter.py").write_text(PROMOTER)
    zone = {"extensions": {"promoter": {"use": "promoter.py:Promoter"}}}
    return serve(writeFair(folder, zone, **top), "--data", "data")


def test_no_game_opens_the_console(serve, tmp_path):
    def user(*words):
        return runReynard("user", *words, "--data", tmp_path / "data").stdout

    def isShutOut(name):
        return Admin(server).refusal("POST", "login", name=name, password=PASSWORD) == (403, "notAllowed")

    server = servePromoter(serve, tmp_path)
    (ada, _), _ = register(server, "Ada"), register(server, "Bob")
    assert "ok" in ada.request("call", {"role": "admin"}, cmd="promote")
    assert "ok" in ada.request("setRole", {"name": "Bob", "role": "admin"})
    server.stop(), server.start()
    assert isShutOut("Ada") and isShutOut("Bob")
    Admin(server).setUp()
    user("role", "Ada", "admin")
    assert sorted(user("list").splitlines()) == [
        "admin     Ada",
        "admin     Bob  (no console access)",
        "admin     Root",
    ]
    session, ada = Admin(server).logIn("Ada"), RawClient(server)
    ada.request("login", {"zone": "fair", "nick": "Ada", "password": PASSWORD})
    assert session.get("zones")
    for role in ("user", "admin"):
        assert "ok" in ada.request("call", {"role": role}, cmd="promote")
    assert isShutOut("Ada") and session.refusal("GET", "zones") == (401, "notLoggedIn")
    headers = fetch(server, "/fair/worker.js").headers
    assert (headers["service-worker-allowed"], headers["x-other"]) == (None, "kept")


def test_the_admins_of_an_earlier_release_keep_the_console_and_are_named_once(serve, tmp_path):
    (tmp_path / "data").mkdir()
    shutil.copyfile(ROOT / "tests/admin/admins.sqlite", tmp_path / "data/store.sqlite")
    server = serve(writeFair(tmp_path), "--data", "data")
    for _ in range(2):
        assert Admin(server).logIn("Root").get("zones") and Admin(server).logIn("Édith").get("zones")
        assert Admin(server).refusal("POST", "login", name="Mod", password=PASSWORD) == (403, "notAllowed")
        server.stop(), server.start()
    assert re.findall(r"keep their console access.*: (.*)\. To take", server.output) == ["'Root', 'Édith'"]
    assert "#setup=" not in server.output


def test_a_session_is_ended_by_its_id_which_opens_nothing(fair, admin):
    login = Admin(fair).post("login", name="Root", password=PASSWORD)
    assert Admin(fair, login["sessionId"]).refusal("GET", "zones") == (401, "notLoggedIn")
    assert Admin(fair).refusal("POST", "sessions/end", sessionId="é") == (400, "badRequest")
    for sessionId in ("0" * 64, login["sessionId"], login["sessionId"]):
        Admin(fair).post("sessions/end", sessionId=sessionId)
    assert Admin(fair, login["token"]).refusal("GET", "zones") == (401, "notLoggedIn")
    assert [each["action"] for each in admin.get("audit")["entries"]] == ["endSession", "login", "setup"]


def test_a_listener_of_its_own_has_the_console_and_nothing_of_a_game(serve, tmp_path):
    def statuses(place, *paths):
        return [fetch(place, path).status for path in paths]

    server = servePromoter(serve, tmp_path, listen={"admin": "9080"})
    own = SimpleNamespace(port=int(server.waitFor(r":(\d+)/admin/#setup=")[1]), waitFor=server.waitFor)
    assert Admin(own).setUp().post("reload")["outcome"] == "ok"
    assert statuses(own, "/", "/admin/", "/metrics", "/readyz", "/healthz") == [302, 200, 200, 200, 200]
    assert statuses(own, "/fair/worker.js", "/reynard.js", "/poll/") == [404] * 3
    assert statuses(server, "/admin/", "/admin/api/zones", "/metrics", "/readyz") == [404, 404, 404, 200]
    assert fetch(server, "/fair/worker.js").headers["service-worker-allowed"] == "/"
    writeFair(tmp_path, listen={"admin": "9080"}, metrics={"token": "t" * 16})
    server.reload()
    assert fetch(server, "/metrics", headers={"authorization": "Bearer " + "t" * 16}).status == 200
