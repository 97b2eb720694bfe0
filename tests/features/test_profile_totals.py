import pytest

from reynard import Refusal, ZoneExtension, command


class Scorer(ZoneExtension):
    @command
    async def add(self, user, amounts, ids):
        adding = [self.api.accounts.addToProfile(user.key, amounts, once=id) for id in ids]
        for answer in adding:
            await answer


@pytest.fixture
def server(start):
    return start(extensions={"scorer": Scorer}, accounts={"profile": {"wins": "readOnly", "motto": "public"}})


def profileOf(client):
    return client.request("finger")["profile"]


def test_each_id_counts_once_for_each_account_even_at_once_and_after_a_crash(server):
    for name in ("Ada", "Bob"):
        player = server.register(name)
        player.call("add", amounts={"wins": 2}, ids=["a", "b", "a", "c"])
        assert profileOf(player) == {"wins": 6}
    server.restart(crash=True)
    ada = server.login("Ada", password="password")
    ada.call("add", amounts={"wins": -1}, ids=["b", "d"])
    assert profileOf(ada) == {"wins": 5}


def test_a_refused_addition_changes_nothing_and_keeps_its_id_free(server):
    ada = server.register("Ada")
    ada.request("setProfile", {"profile": {"motto": "Onward"}})
    with pytest.raises(Refusal, match="'motto' does not hold a number"):
        ada.call("add", amounts={"wins": 1, "motto": 1}, ids=["a"])
    ada.call("add", amounts={"wins": 1}, ids=["a"])
    assert profileOf(ada) == {"wins": 1, "motto": "Onward"}


def test_only_numbers_are_added_and_only_for_accounts(server):
    with pytest.raises(Refusal, match="notRegistered"):
        server.login().call("add", amounts={"wins": 1}, ids=["a"])
    with pytest.raises(Refusal, match="internalError"):
        server.register("Ada").call("add", amounts={"wins": "1"}, ids=["a"])
    [error] = server.takeErrors()
    assert "adds numbers" in str(error)
