import pytest

from support.processes import runReynard
from support.sockets import RawClient


@pytest.fixture(params=["sqlite", "postgresql"])
def user(request, tmp_path):
    """Runs `reynard user ...` on the store of server.yaml."""
    store = ""
    if request.param == "postgresql":
        (postgres := request.getfixturevalue("postgres")).start()
        store = f"store: {postgres.newDatabase()}\n"
    (tmp_path / "server.yaml").write_text(store + "zones:\n  z:\n    accounts: {realm: main}\n")

    def run(*arguments, typed=""):
        result = runReynard("user", *arguments, "--config", "server.yaml", "--data", "data", cwd=tmp_path, input=typed)
        return result.returncode, result.stdout + result.stderr

    return run


def login(server, **data):
    answer = RawClient(server).request("login", {"zone": "z", **data})
    return answer.get("ok") or answer["error"]["code"]


def test_accounts_are_managed_before_the_server_starts_and_while_it_runs(user, serve):
    status, output = user("add", "Root", "--role", "admin", typed="\ufeffpässword\r\n")
    assert (status, output.splitlines()[0]) == (0, "Added Root, with the role admin.")
    server = serve("server.yaml", "--data", "data")
    assert login(server, nick="root", password="pässword")["user"]["role"] == "admin"

    ada = RawClient(server)
    token = ada.request("register", {"zone": "z", "nick": "Ada", "password": "password"})["ok"]["token"]
    assert user("role", "ada", "moderator")[0] == 0
    server.reload()
    assert ada.request("finger")["ok"]["role"] == "moderator"
    assert [each["data"]["role"] for each in ada.received if each.get("event") == "roleChanged"] == ["moderator"]

    assert user("password", "Ada", typed="new password")[0] == 0
    assert (login(server, token=token), login(server, nick="Ada", password="password")) == ("badToken", "wrongPassword")
    assert login(server, nick="Ada", password="new password")["token"]
    assert sorted(user("list")[1].splitlines()) == ["admin     Root", "moderator Ada"]
    assert "ssword" not in server.output and token not in server.output


@pytest.mark.parametrize("user", ["sqlite"], indirect=True)
def test_a_mistake_takes_one_line(user):
    user("add", "Ada", typed="password")
    for arguments, cause in [
        (("add", "ADA"), "is taken"),
        (("add", "Bob"), "from 8 to 256 characters"),
        (("role", "Bob", "admin"), "no account called 'Bob'"),
        (("list", "--realm", "other"), "realms with --realm: main"),
    ]:
        status, output = user(*arguments, typed="short")
        assert (status, output.count("\n")) == (1, 1)
        assert cause in output
