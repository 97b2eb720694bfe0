"""The notes, through a `use:` line."""

import shutil
from pathlib import Path

import pytest

from reynard import ConfigError, Refusal

SERVER = """\
zones:
  town:
    accounts: true
    extensions:
      desk: {use: "desk.py:Desk"}
    features:
      notes:
        use: "notes:plugin"
        settings: {maxLength: 10}
  village: {}
"""
DESK = """\
from notes import NotesApi
from reynard import User, ZoneExtension, command

class Desk(ZoneExtension):
    @command
    async def shout(self, user: User) -> str:
        return (await self.api.feature(NotesApi).read(user.key)).upper()
"""


@pytest.fixture
def config(tmp_path):
    notes = Path(__file__).parent / "reynard_example/notes"
    shutil.copytree(notes, tmp_path / "notes", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "desk.py").write_text(DESK)
    (tmp_path / "server.yaml").write_text(SERVER)
    return tmp_path / "server.yaml"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_each_account_has_its_own_note_which_extensions_can_read(reynardServer, config):
    server = reynardServer(config)
    ada, bob = server.register("Ada"), server.register("Bob")
    ada.request("setNote", {"text": "Buy milk"})
    assert (ada.request("getNote"), bob.request("getNote")) == ("Buy milk", "")
    assert ada.call("shout") == "BUY MILK"


def test_bad_requests_are_refused(reynardServer, config):
    server = reynardServer(config)
    ada = server.register("Ada")
    for client, text, code in [
        (ada, "Far too long a note", "tooLong"),
        (ada, 7, "badRequest"),
        (server.login(), "Hi", "notRegistered"),
        (server.login(zone="village"), "Hi", "badRequest"),
    ]:
        with pytest.raises(Refusal, match=code):
            client.request("setNote", {"text": text})


def test_a_reload_brings_new_code_and_settings_and_keeps_the_notes(reynardServer, config):
    server = reynardServer(config)
    ada = server.register("Ada")
    ada.request("setNote", {"text": "Buy milk"})
    edit(config, "maxLength: 10", "maxLength: 3")
    edit(config.parent / "notes/__init__.py", '"tooLong"', '"tooWordy"')
    server.reload()
    with pytest.raises(Refusal, match="tooWordy"):
        ada.request("setNote", {"text": "Rest"})
    assert ada.request("getNote") == "Buy milk"


def test_a_zone_can_forbid_its_requests(reynardServer, config):
    edit(config, "accounts: true", "accounts: true\n    forbid: [getNote]")
    with pytest.raises(Refusal, match="notAllowed"):
        reynardServer(config).login().request("getNote")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("server.yaml", "maxLength", "maxLenght", r"(?s)server.yaml.*9.*unknown key 'maxLenght'.*maxLength"),
        ("server.yaml", "accounts: true", "accounts: false", "notes needs the section `accounts`"),
        ("server.yaml", "notes:plugin", "notes:Notes", r"(?s)server.yaml.*8.*The feature 'notes' cannot be used"),
        ("server.yaml", "  notes:\n", "  friends:\n", "a feature of that name is installed"),
        ("notes/__init__.py", "GetNote", "Finger", "already a request called finger"),
        ("notes/__init__.py", 'name = "notes"', 'name = "queues"', "the name 'queues' of its part Notes is taken"),
        ("notes/__init__.py", "parts=[Notes]", "parts=[GetNote]", "must be a subclass of Feature"),
        ("notes/__init__.py", "options=NoteOptions", "options=dict", "its options must be an attrs class"),
    ],
)
def test_a_mistake_is_explained(reynardServer, config, file, old, new, message):
    edit(config.parent / file, old, new)
    with pytest.raises(ConfigError, match=message):
        reynardServer(config)
