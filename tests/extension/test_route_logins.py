"""Routes that need a login or a role."""

import json

import jwt
import pytest

from reynard import ConfigError, ZoneExtension, event, route
from reynard.extension.errors import ExtensionError


class Doors(ZoneExtension):
    @route("me", login=True)
    def me(self, request):
        return [request.caller.key, request.caller.name, request.caller.role]

    @route("members", role="user")
    def members(self, request):
        return "in"

    @route("staff", role="moderator")
    def staff(self, request):
        return "in"

    @route("open")
    def anybody(self, request):
        return request.headers["authorization"]


@pytest.fixture
def server(reynardServer):
    return reynardServer(Doors, accounts=True, moderation=True)


def ask(server, token, path="me", **options):
    response = server.fetch(f"/test/{path}", headers={"Authorization": f"Bearer {token}"}, **options)
    return json.loads(response.body) if response.status == 200 else outcome(response)


def outcome(response):
    return response.status, json.loads(response.body)["error"]["code"]


def test_each_role_gets_as_far_as_it_may(server):
    people = [server.login("Guest"), *(server.register(role.title(), role) for role in ("user", "moderator", "admin"))]
    statuses = [[each.fetch(path).status for path in ("me", "members", "staff")] for each in people]
    assert statuses == [[200, 403, 403], [200, 200, 403], [200, 200, 200], [200, 200, 200]]
    assert json.loads(people[0].fetch("me").body) == [people[0].key, "Guest", "guest"]


def test_a_sessions_token_works_without_accounts_and_ends_with_the_session(reynardServer):
    server = reynardServer(Doors)
    ada = server.login("Ada")
    token = ada.request("getRouteToken")["token"]
    assert ask(server, token) == [ada.key, "Ada", "guest"]
    assert ask(server, token[:-5] + "AAAA.") == (401, "badToken")
    ada.logout()
    ada.login("Ada")
    assert ask(server, token) == (401, "badToken")


def test_a_second_login_ends_the_token_of_the_first(server):
    first = server.register("Ada")
    token = first.request("getRouteToken")["token"]
    second = server.login(token=first.token)
    assert (ask(server, token), second.fetch("me").status) == ((401, "badToken"), 200)


def test_an_accounts_token_works_offline_until_it_is_revoked(server):
    ada = server.register("Ada")
    server.restart()
    assert ask(server, ada.token) == [ada.key, "Ada", "user"]
    server.login(token=ada.token).request("revokeToken")
    assert ask(server, ada.token) == (401, "badToken")


def test_a_guest_token_works_offline_until_the_guest_registers(server):
    ada = server.login("Ada")
    token, key = ada.guestToken, ada.key
    server.restart()
    assert ask(server, token) == [key, "Ada", "guest"]
    assert ask(server, token, "members") == (403, "notAllowed")
    server.reload(accounts={"allowGuests": False})
    assert ask(server, token) == (403, "notAllowed")
    server.connect().request("register", {"zone": "test", "nick": "Ada", "password": "password", "guestToken": token})
    assert ask(server, token) == (401, "badToken")


@pytest.mark.parametrize(
    "token", ["x", "rs.", "rs.1.é.", "rs.1.a.node", f"rs.{'9' * 5000}.a.", "rt.x", "gt.x", "a.b.c", "x" * 9000]
)
def test_a_bad_token_is_refused(server, token):
    server.login("Ada")
    assert ask(server, token) == (401, "badToken")


def test_without_a_token_the_answer_says_what_is_needed(server):
    response = server.fetch("/test/me")
    assert (outcome(response), response.headers) == ((401, "notLoggedIn"), {"www-authenticate": "Bearer"})
    assert server.fetch("/test/open", headers={"Authorization": "Bearer mine"}).body == b"Bearer mine"


def test_bans_hold(server):
    mod, ada, bob = server.register("Mod", "moderator"), server.register("Ada"), server.register("Bob")
    (pest := server.connect("203.0.113.9")).login("Pest")
    mod.request("ban", {"name": "Ada"})
    mod.request("ban", {"name": "Pest", "byAddress": True})
    assert ask(server, ada.token) == ask(server, bob.token, address="203.0.113.9") == (403, "banned")
    assert ask(server, pest.guestToken, address="203.0.113.9") == (403, "banned")
    assert ask(server, bob.token)[1] == "Bob"
    assert ask(server, mod.token, address="203.0.113.9")[1] == "Mod"


def test_an_accounts_token_and_a_jwt_expire(reynardServer):
    key = "k" * 32
    server = reynardServer(Doors, accounts={"tokenLifetime": 60, "jwt": {"key": key}})
    claims = {"sub": "7", "name": "Bob", "exp": int(server.now()) + 60}
    tokens = server.register("Ada").token, jwt.encode(claims, key)
    assert [ask(server, token)[1] for token in tokens] == ["Ada", "Bob"]
    assert ask(server, jwt.encode(claims, "x" * 32)) == (401, "badToken")
    server.advance(600)
    assert [ask(server, token) for token in tokens] == [(401, "badToken")] * 2


def test_a_new_password_ends_an_accounts_token(server):
    ada = server.register("Ada")
    token = ada.token
    renewed = ada.request("changePassword", {"password": "password", "newPassword": "another one"})["token"]
    assert (ask(server, token), ask(server, renewed)[1]) == ((401, "badToken"), "Ada")


def test_a_ban_stops_every_kind_of_token_until_it_is_lifted(server):
    mod, ada, pest = server.register("Mod", "moderator"), server.register("Ada"), server.connect("203.0.113.9")
    pest.login("Pest")
    lasting, sessions = (ada.token, pest.guestToken), [each.request("getRouteToken")["token"] for each in (ada, pest)]
    mod.request("ban", {"name": "Ada"})
    mod.request("ban", {"name": "Pest", "byAddress": True})
    assert (ask(server, ada.token), ask(server, pest.guestToken, address=pest.address)) == ((403, "banned"),) * 2
    for sanction in mod.request("getSanctions")["sanctions"]:
        mod.request("liftSanction", {"id": sanction["id"]})
    assert [ask(server, token, address=pest.address)[1] for token in lasting] == ["Ada", "Pest"]
    assert [ask(server, token) for token in sessions] == [(401, "badToken")] * 2


def test_of_another_zones_tokens_only_that_of_an_account_of_the_same_realm_works(reynardServer):
    plain = {"extensions": {"doors": {"use": Doors}}}
    zone = plain | {"accounts": True}
    apart = plain | {"accounts": {"realm": "apart"}}
    server = reynardServer({"zones": {"test": zone, "other": zone, "plain": plain, "apart": apart}})
    server.login(zone="test").request("getRouteToken")
    ada, bob = server.register("Ada", zone="other"), server.login("Bob", "other")
    for token in (bob.guestToken, *(each.request("getRouteToken")["token"] for each in (ada, bob))):
        assert server.fetch("/other/me", headers={"Authorization": f"Bearer {token}"}).status == 200
        assert ask(server, token) == (401, "badToken")
    assert ask(server, ada.token) == [ada.key, "Ada", "user"]
    for name in ("plain", "apart"):
        assert server.fetch(f"/{name}/me", headers={"Authorization": f"Bearer {ada.token}"}).status == 401


def test_no_token_gets_past_a_zones_own_login_handler(server):
    class Guarded(Doors):
        @event
        async def loginRequest(self, login):
            await self.api.loginUser(login.session, login.nick)

    ada = server.register("Ada")
    server.reload(Guarded)
    assert (ask(server, ada.token), ada.fetch("me").status) == ((401, "badToken"), 200)


def test_a_mistyped_role_stops_the_load(reynardServer):
    class Wrong(ZoneExtension):
        @route("x", role="mod")
        def x(self, request): ...

    with pytest.raises((ConfigError, ExtensionError), match="role is among"):
        reynardServer(Wrong)
