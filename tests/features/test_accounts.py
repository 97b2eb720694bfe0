import asyncio
import logging

import attrs
import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from reynard import Identity, Refusal, RoomExtension, ZoneExtension, command, event
from reynard.config import ConfigError
from support.checks import oneZone, refused

SECRET = "0123456789abcdef" * 4


def register(server, nick, password="password", address="127.0.0.1"):
    client = server.connect(address)
    client.request("register", {"zone": "test", "nick": nick, "password": password})
    return client


@pytest.fixture
def server(start):
    return start(accounts={"profile": {"motto": "public", "email": "private", "wins": "readOnly"}})


@pytest.fixture
def ada(server):
    client = server.register("Ada")
    client.close()
    return client


def test_an_account_is_the_same_user_by_password_or_token_after_a_crash(server, ada):
    server.restart(crash=True)
    assert server.login("ADA", password="password").user == {**ada.user, "id": 1}
    assert server.login(token=ada.token).key == ada.key
    assert ada.user["role"] == "user"


def test_a_password_may_be_typed_in_any_unicode_form(server):
    register(server, "Zoë", "caf\u00e9 au lait").close()
    assert server.login("Zoe\u0308", password="cafe\u0301 au lait").user["name"] == "Zoë"


@pytest.mark.parametrize(
    ("nick", "credentials", "code"),
    [
        ("Ada", {}, "nameRegistered"),
        (" ａｄａ\u200b", {}, "nameRegistered"),
        ("Ada", {"password": ""}, "nameRegistered"),
        ("Ada", {"password": "Password"}, "wrongPassword"),
        ("Ada", {"password": "x" * 50_000}, "wrongPassword"),
        ("Nobody", {"password": "password"}, "wrongPassword"),
        ("", {"password": "password"}, "wrongPassword"),
        ("Ada", {"token": "nonsense"}, "badToken"),
        ("", {"token": "rt." + "é" * 5000}, "badToken"),
        ("", {"token": "rt.a" + "A" * 16 + "." + "A" * 32}, "badToken"),
    ],
)
def test_wrong_credentials_let_nobody_in(server, ada, nick, credentials, code):
    with refused(code):
        server.login(nick, **credentials)
    assert server.zone().users == []


@pytest.mark.parametrize(
    ("nick", "password", "code"),
    [
        ("ada", "password", "nameTaken"),
        ("Online", "password", "nameTaken"),
        ("", "password", "badName"),
        ("Guest_7", "password", "badName"),
        ("Bob", "short", "badPassword"),
        ("Bob", "x" * 257, "badPassword"),
    ],
)
def test_a_bad_registration_stores_nothing(server, ada, nick, password, code):
    server.login("Online")
    before = server.store._version
    with refused(code):
        register(server, nick, password)
    assert server.store._version == before


def test_of_simultaneous_registrations_of_one_name_one_wins(server):
    sent = [
        server.connect().send("register", {"zone": "test", "nick": "Ada", "password": f"password{number}"})
        for number in range(5)
    ]
    server.advance(0)
    assert sorted(each.answers[0].get("error", {}).get("code", "") for each in sent) == [""] + ["nameTaken"] * 4


def test_a_zone_can_refuse_guests_and_registrations(start):
    server = start(accounts={"allowGuests": False, "allowRegistration": False})
    with refused("notRegistered"):
        server.login("Ada")
    with refused("notAllowed"):
        server.register("Ada")
    with refused("notAllowed"):
        start().register("Ada")


def test_tokens_can_be_revoked_and_expire(server, ada):
    second = server.login("Ada", password="password")
    second.request("revokeToken", {"token": ada.token})
    with refused("badToken"):
        server.login(token=ada.token)
    server.login(token=second.token).request("revokeToken")
    with refused("badToken"):
        server.login(token=second.token)
    third = server.login("Ada", password="password")
    server.restart(downtime=30 * 24 * 3600)
    with refused("badToken"):
        server.login(token=third.token)


def test_an_account_keeps_its_twenty_latest_tokens(server, ada):
    tokens = [server.login("Ada", password="password").token for _ in range(20)]
    assert server.login(token=tokens[0]).key == ada.key
    with refused("badToken"):
        server.login(token=ada.token)


def test_a_new_password_needs_the_old_and_revokes_every_token(server, ada):
    client = server.login(token=ada.token)
    with refused("wrongPassword"):
        client.request("changePassword", {"password": "guess", "newPassword": "new password"})
    token = client.request("changePassword", {"password": "password", "newPassword": "new password"})["token"]
    for code, credentials in (("badToken", {"token": ada.token}), ("wrongPassword", {"password": "password"})):
        with refused(code):
            server.login("Ada", **credentials)
    assert server.login(token=token).key == server.login("Ada", password="new password").key == ada.key


def test_neither_the_store_nor_the_log_nor_another_client_gets_a_secret(start, caplog):
    caplog.set_level(logging.DEBUG)
    server = start(accounts=True, moderation=True)
    moderator = server.register("Mod", "moderator")
    moderator.joinMe()
    ada = register(server, "Ada", "hunter2hunter2", address="192.0.2.77")
    ada.joinMe()
    with refused("wrongPassword"):
        server.login("Ada", password="hunter2hunter3")
    moderator.request("finger", {"name": "Ada"})
    moderator.request("ban", {"name": "Ada", "byAddress": True})
    moderator.request("getSanctions")
    stored, seen = repr(server.store._namespaces), repr(moderator.frames)
    assert "$argon2id$" in stored and "Ada" in seen and "Ada" in caplog.text
    for secret in ("hunter2", ada.token.split(".")[2], ada.resumeToken):
        assert secret not in stored + seen + caplog.text
    assert "192.0.2" not in seen and "argon2" not in seen


class TestSecondLogin:
    def test_it_replaces_the_first_whose_exit_is_heard_before_the_new_join(self, start):
        heard = []

        class Lobby(ZoneExtension):
            @event
            async def userLost(self, lost):
                await asyncio.sleep(1)
                heard.append("lost")

            @event
            def userJoin(self, join):
                heard.append("join")

        server = start(extensions={"lobby": Lobby}, accounts=True, maxUsers=1)
        first = server.register("Ada")
        server.login(token=first.token).joinMe()
        assert (first.events("disconnected")[0]["code"], heard) == ("replaced", ["lost", "join"])
        with refused("replaced"):
            first.resume()

    def test_of_many_at_once_one_stays(self, server, ada):
        clients = [server.connect() for _ in range(5)]
        for client in clients:
            client.send("login", {"zone": "test", "token": ada.token})
        server.advance(1)
        assert sum(client.isConnected for client in clients) == server.zone().userCount == 1

    def test_it_can_be_refused_unless_the_first_has_dropped(self, start):
        server = start(accounts={"secondLogin": "refuse"})
        first = server.register("Ada")
        with refused("alreadyConnected"):
            server.login("Ada", password="password")
        first.drop()
        assert server.login(token=first.token).key == first.key

    def test_one_that_may_not_take_over_gets_in_only_once_the_first_has_gone(self, server, ada):
        first = server.login(token=ada.token)
        login = {"zone": "test", "token": ada.token, "takeOver": False}
        with refused("alreadyConnected"):
            server.connect().request("login", login)
        first.drop()
        with refused("alreadyConnected"):
            server.connect().request("login", login)
        first.resume()
        first.logout()
        assert server.connect().request("login", login)["user"]["name"] == "Ada"

    def test_of_many_at_once_that_may_not_take_over_the_first_stays(self, server, ada):
        login = {"zone": "test", "token": ada.token, "takeOver": False}
        clients = [server.connect() for _ in range(3)]
        for client in clients:
            client.send("login", login)
        server.advance(1)
        assert all(client.isConnected for client in clients) and server.zone().userCount == 1


class TestThrottle:
    def guess(self, server, nick, address):
        return server.connect(address).send("login", {"zone": "test", "nick": nick, "password": "guess"})

    def codes(self, server, guesses):
        server.advance(0)
        return [each.answers[0]["error"]["code"] for each in guesses]

    def test_guesses_sent_at_once_are_stopped_but_the_owner_gets_in_from_elsewhere(self, server, ada):
        guesses = [self.guess(server, "ada", "192.0.2.1") for _ in range(20)]
        assert self.codes(server, guesses) == ["wrongPassword"] * 5 + ["tooManyAttempts"] * 15
        with refused("tooManyAttempts"):
            server.connect("192.0.2.1").login("Ada", password="password")
        assert server.login("Ada", password="password").key == ada.key
        server.advance(300)
        assert server.connect("192.0.2.1").login("Ada", password="password")["key"] == ada.key

    def test_many_addresses_cannot_share_the_work_and_a_token_still_works(self, server, ada):
        guesses = [self.guess(server, "Ada", f"192.0.2.{number}") for number in range(60)]
        assert self.codes(server, guesses).count("wrongPassword") == 50
        assert server.login(token=ada.token).key == ada.key

    def test_one_network_cannot_try_every_name(self, server):
        guesses = [self.guess(server, f"Name{number}", f"2001:db8::{number:x}") for number in range(110)]
        self.codes(server, guesses)
        assert self.codes(server, [self.guess(server, "Other", "2001:db8::ffff")]) == ["tooManyAttempts"]
        assert self.codes(server, [self.guess(server, "Other", "2001:db8:0:1::1")]) == ["wrongPassword"]

    def test_registrations_and_waiting_passwords_are_bounded(self, start):
        server = start(accounts=True, limits={"maxRegistrations": 2, "maxQueuedPasswords": 1})
        server.register("Ada"), server.register("Bob")
        with refused("tooManyAttempts"):
            server.register("Cy")
        assert self.codes(server, [self.guess(server, "Ada", "::1") for _ in range(2)]) == ["wrongPassword", "busy"]


class Club(ZoneExtension):
    @event
    async def loginRequest(self, request):
        if request.isRegistration and request.nick == "Unwelcome":
            raise Refusal("notAllowed", "No.")
        externalId = request.token.removeprefix("member ") if (request.token or "").startswith("member ") else None
        await self.api.loginUser(request.session, request.nick, externalId=externalId)

    @command
    async def award(self, user, name: str):
        account = await self.api.accounts.find(name)
        wins = (await self.api.accounts.getProfile(account["key"])).get("wins", 0)
        return await self.api.accounts.setProfile(account["key"], {"wins": wins + 1, "note": "hidden"})


class TestCustomLogin:
    @pytest.fixture
    def server(self, start):
        return start(extensions={"club": Club}, accounts={"profile": {"wins": "readOnly"}}, moderation=True)

    def test_registered_names_and_bans_still_hold(self, server, ada):
        for code, credentials in (("nameRegistered", {}), ("wrongPassword", {"password": "the club's"})):
            with refused(code):
                server.login("Ada", **credentials)
        assert server.login("Ada", password="password").token
        server.register("Mod", "moderator").request("ban", {"name": "Ada"})
        with refused("banned"):
            server.login(token=ada.token)

    def test_a_password_of_the_extensions_own_makes_a_guest(self, server):
        assert server.login("Bob", password="the club's").user["role"] == "guest"

    def test_a_refused_registration_makes_no_account(self, server):
        with refused("notAllowed"):
            server.register("Unwelcome")
        assert server.login("Unwelcome").user["role"] == "guest"

    def test_an_extension_can_vouch_for_somebody_but_not_take_a_name(self, server, ada):
        assert server.login("Bob", token="member 7").key == server.login("Bob", token="member 7").key
        with refused("nameTaken"):
            server.login("Ada", token="member 8")

    def test_an_extension_keeps_fields_in_a_profile(self, server, ada):
        guest = server.login()
        guest.call("award", name="Ada")
        assert guest.call("award", name="ada") == {"wins": 2, "note": "hidden"}
        assert server.login(token=ada.token).request("finger")["profile"] == {"wins": 2}


class TestWebsite:
    @pytest.fixture
    def server(self, start):
        return start(accounts={"jwt": {"key": SECRET, "issuer": "site", "audience": "game", "roleClaim": "role"}})

    def token(self, server, key=SECRET, algorithm="HS256", **changes):
        claims = {"sub": "42", "name": "Ada", "iss": "site", "aud": "game", "exp": server.now() + 60, **changes}
        return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)

    def test_the_same_subject_is_the_same_account_with_the_sites_name_and_role(self, server):
        first = server.login(token=self.token(server, role="moderator"))
        second = server.login(token=self.token(server, name="Countess"))
        assert (first.user["role"], first.token) == ("moderator", None)
        assert second.user == {"id": 2, "key": first.key, "name": "Countess", "role": "user"}
        assert server.login("Ada").user["role"] == "guest"
        for code, credentials in (("nameRegistered", {}), ("wrongPassword", {"password": "password"})):
            with refused(code):
                server.login("Countess", **credentials)

    def test_a_new_name_that_is_taken_leaves_the_old(self, server):
        server.login(token=self.token(server))
        server.register("Bob")
        assert server.login(token=self.token(server, name="bob")).user["name"] == "Ada"

    def test_the_account_takes_its_name_from_a_guest(self, server):
        guest = server.login("Ada")
        assert server.login(token=self.token(server)).user["name"] == "Ada"
        assert guest.events("disconnected")[0]["code"] == "nameTaken"

    @pytest.mark.parametrize(
        "changes",
        [
            {"key": SECRET[::-1]},
            {"key": None, "algorithm": "none"},
            {"algorithm": "HS512"},
            *({"exp": value} for value in (None, 1, "never", float("inf"), -(10**400))),
            {"nbf": 10**12},
            *({name: None} for name in ("iss", "aud", "sub", "name")),
            {"aud": "other"},
            {"sub": ""},
            {"sub": "\ud800", "name": 5},
            {"role": "guest"},
            {"role": ["admin"]},
        ],
    )
    def test_a_token_with_any_fault_is_refused(self, server, changes):
        with refused("badToken"):
            server.login(token=self.token(server, **changes))

    def test_a_public_key_checks_the_sites_signature(self, start):
        private, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
        public = private.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
        server = start(accounts={"jwt": {"key": public, "algorithm": "EdDSA", "audience": "game"}})
        assert server.login(token=self.token(server, private, "EdDSA")).user["name"] == "Ada"
        secret = private.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
        for key, algorithm in ((secret, "EdDSA"), (public, "HS256"), (public, "RS256"), ("tiny", "HS256")):
            with pytest.raises(ConfigError, match="key") as caught:
                start(accounts={"jwt": {"key": key, "algorithm": algorithm}})
            assert key not in str(caught.value)


@attrs.frozen
class Directory:
    passwords: dict[str, str]

    async def authenticate(self, nick, password, token):
        await asyncio.sleep(1)
        if nick not in self.passwords:
            return None
        if password != self.passwords[nick]:
            raise Refusal("wrongPassword", "Not in the directory.")
        return Identity(f"uid={nick}", nick, "moderator")


def test_another_scheme_plugs_in_and_is_throttled_too(start):
    directory = {"use": Directory, "settings": {"passwords": {"Ada": "ldap"}}}
    server = start(accounts={"authenticators": {"directory": directory}})
    first = server.login("Ada", password="ldap")
    assert (first.user["role"], server.login("Ada", password="ldap").key) == ("moderator", first.key)
    for code in ["wrongPassword"] * 5 + ["tooManyAttempts"]:
        with refused(code):
            server.login("Ada", password="guess")
    with pytest.raises(ConfigError, match="authenticate"):
        start(accounts={"authenticators": {"wrong": {"use": Identity}}})


def test_a_profile_shows_others_only_its_public_fields(server):
    ada, guest = server.register("Ada"), server.login("Guest")
    fields = {"motto": "<b>Onward</b>", "email": "ada@example.com"}
    assert ada.request("setProfile", {"profile": fields}) == ada.request("finger")["profile"] == fields
    for code, wrong in (("notAllowed", {"wins": 9}), ("notAllowed", {"other": 1}), ("tooLarge", {"motto": "x" * 9000})):
        with refused(code):
            ada.request("setProfile", {"profile": {"email": None, **wrong}})
    ada.close()
    assert guest.request("finger", {"name": "ada"}) == {
        "name": "Ada", "key": ada.key, "role": "user", "createdAt": server.now(), "profile": {"motto": fields["motto"]}
    }  # fmt: skip
    assert guest.request("finger")["role"] == "guest"
    for name in ("Nobody", "", "x" * 60_000):
        with refused("noSuchUser"):
            guest.request("finger", {"name": name})


def test_zones_share_accounts_and_roles_within_a_realm(reynardServer):
    server = reynardServer({"zones": {"a": {"accounts": {}}, "b": {"accounts": {}}, "c": {"accounts": {"realm": "c"}}}})
    ada = server.register("Ada")
    elsewhere = server.login(zone="b", token=ada.token)
    server.register("Root", "admin").request("setRole", {"name": "Ada", "role": "moderator"})
    assert [client.events("roleChanged")[0]["role"] for client in (ada, elsewhere)] == ["moderator"] * 2
    with refused("badToken"):
        server.login(zone="c", token=ada.token)


class Table(RoomExtension):
    durable = True


def test_a_restored_user_has_their_present_role(reynardServer):
    server = reynardServer(oneZone(accounts=True, rooms={"Hall": {"autoJoin": True, "extension": {"use": Table}}}))
    ada = server.register("Ada", "moderator")
    ada.joinMe()
    server.register("Root", "admin").request("setRole", {"name": "Ada", "role": "user"})
    server.restart(crash=True)
    assert ada.resume()["user"]["role"] == "user"


def test_nobody_logs_in_while_names_cannot_be_checked(server, ada):
    server.store.isFailing = True
    with refused("storeUnavailable"):
        server.login("Ada")
    server.store.isFailing = False


@pytest.mark.parametrize("steps", range(12))
def test_a_client_that_drops_at_any_point_of_its_login_leaves_nothing_behind(server, ada, steps):
    client = server.connect()
    client.send("login", {"zone": "test", "nick": "Ada", "password": "password"})
    for _ in range(2 * steps):
        server.loop.call_soon(server.loop.stop)
        server.loop.run_forever()
    client.close()
    assert (server.zone().users, server.registry.dispatchers, server.registry.resumable) == ([], {}, {})
