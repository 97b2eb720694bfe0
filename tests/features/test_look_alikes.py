import attrs
import pytest

from reynard import Identity
from reynard.features.accounts.passwords import Cost, hashPassword
from reynard.features.accounts.repository import Account
from reynard.features.confusables import shapesOf
from reynard.features.feature import recordsIn
from support.checks import refused


@pytest.mark.parametrize(
    ("name", "imitation"),
    [
        ("Ada", "\u0410da"),
        ("Ada", "\u0430D\u0410"),
        ("Bob", "\u0412\u043eb"),
        ("admin", "\u0391D\u039c\u0399\u039d"),
        ("Ian", "\u0456an"),
        ("paul", "PauI"),
        ("Tom", "T0rn"),
        ("Zoë", "Zo\u0451"),
        ("Вова", "Bo\u0432a"),
        ("Вова", "\u0432o\u0432a"),
        ("Cy", "\u03f9\u200b\uff59"),
        ("タカ", "夕力"),
    ],
)
def test_these_look_alike(name, imitation):
    assert shapesOf(name) & shapesOf(imitation)


@pytest.mark.parametrize(
    "names", [("Ian", "Lan"), ("Ali", "All"), ("Zoe", "Zoë"), ("ばか", "はか"), ("Ada", "Ада"), ("Ann1", "Ann7")]
)
def test_these_do_not(names):
    assert not shapesOf(names[0]) & shapesOf(names[1])


def test_an_imitation_is_closed_to_guests_and_to_new_accounts(start):
    server = start(accounts=True)
    server.register("Ada").close()
    with refused("nameRegistered"):
        server.login("\u0410da")
    with refused("nameTaken"):
        server.register("\u0410da")
    with refused("wrongPassword"):
        server.login("\u0410da", password="password")


@attrs.frozen
class Website:
    def authenticate(self, nick, password, token):
        return Identity(token, nick)


def test_a_linked_account_is_not_renamed_to_an_imitation_and_frees_the_look_of_its_old_name(start):
    server = start(accounts={"authenticators": {"site": {"use": Website}}})
    server.register("Ada")
    for asked, given in (("Eve", "Eve"), ("\u0410da", "Eve"), ("\u0415ve", "\u0415ve"), ("Zed", "Zed")):
        client = server.login(asked, token="7")
        assert client.user["name"] == given
        client.logout()
    server.login("Eve")
    with refused("nameRegistered"):
        server.login("Z\u0435d")
    with refused("nameTaken"):
        server.login("\u0410da", token="8")


def test_accounts_that_are_older_than_the_index_all_log_in_and_are_protected(start):
    server = start(accounts=True)
    records, passwordHash = recordsIn(server.store, ":accounts/default"), hashPassword("password", Cost(1, 8))
    names = ["Ada", "\u0410da", *(f"Player{number}" for number in range(300)), "Zed"]
    for number, name in enumerate(names):
        key = f"a{number:016}"
        server.loop.create_task(records.put(f"account/{key}", Account(key, name, "user", 0.0, passwordHash)))
        server.loop.create_task(records.put(f"name/{name.lower()}", key))
    server.advance(1)
    server.restart()
    assert [server.login(name, password="password").user["name"] for name in names[:2]] == names[:2]
    for imitation in ("Ad\u0430", "Z\u0435d"):
        with refused("nameRegistered"):
            server.login(imitation)
