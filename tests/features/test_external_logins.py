import jwt
import pytest

from reynard.config import ConfigError
from support.checks import oneZone, refused

KEY = "k" * 32


def signed(server, name):
    return jwt.encode({"sub": "7", "name": name, "exp": int(server.now()) + 600}, KEY)


@pytest.mark.parametrize("later", ["Darn", "x" * 51])
def test_a_later_name_that_will_not_do_does_not_lock_a_websites_user_out(start, later):
    server = start(accounts={"jwt": {"key": KEY}}, moderation={"words": ["darn"]})
    server.login(token=signed(server, "Ada")).close()
    assert server.login(token=signed(server, later)).user["name"] == "Ada"


def test_a_new_forbidden_word_does_not_lock_out_an_existing_account(start):
    server = start(accounts={"jwt": {"key": KEY}}, moderation=True)
    server.login(token=signed(server, "Dick Smith")).close()
    server.reload(oneZone(accounts={"jwt": {"key": KEY}}, moderation={"words": ["dick"]}))
    assert server.login(token=signed(server, "Dick Smith")).user["name"] == "Dick Smith"


def test_a_signed_token_works_while_its_name_is_throttled(start):
    server = start(accounts={"jwt": {"key": KEY}})
    for address in range(10):
        for _ in range(5):
            with refused("wrongPassword"):
                server.connect(f"10.0.0.{address}").login("Ada", password="a guess")
    assert server.login("Ada", token=signed(server, "Ada")).user["name"] == "Ada"


def test_a_misplaced_jwt_secret_is_not_repeated(reynardServer, tmp_path):
    file = tmp_path / "server.yaml"
    file.write_text(f"zones:\n  z:\n    accounts:\n      jwt: {'s3cret' * 6}\n")
    with pytest.raises(ConfigError) as caught:
        reynardServer(file)
    assert "s3cret" not in str(caught.value)
