"""SIGHUP and `--reload`. A `Player` never reconnects by itself, so each answer shows that it has stayed connected."""

import pytest

from durability.player import Player
from durability.tools import edit, edited


class Match:
    def __init__(self, server):
        self.server = server
        self._player = Player(server).logIn("Ada").sit()
        self._total = 0
        self.playsAt(1)

    def playsAt(self, worth):
        """Waits for the rules under which a move has that worth, and makes one on top of all the earlier ones."""
        self._player.untilView(lambda view: view["worth"] == worth)
        self._total += worth
        assert self._player.call("add") == self._total
        assert self._player.view == {"total": self._total, "worth": worth}

    def rooms(self):
        return {room["name"]: room for room in self._player.request("getRoomList")["ok"]["rooms"]}

    @property
    def codeVersion(self):
        return self.rooms()["Room"]["codeVersion"]


@pytest.fixture
def watched(serve, game):
    return Match(serve(game / "tally.yaml", "--reload"))


def test_sighup_loads_new_code_and_yaml_and_survives_broken_ones(serve, game):
    match = Match(serve(game / "tally.yaml"))
    first = match.codeVersion
    edit(game / "tally/rules.py", "1", "2")
    match.playsAt(1)
    line = match.server.reload()
    match.playsAt(2)
    second = match.codeVersion
    assert second != first
    assert line == f"Reloaded: test {second}"

    edit(game / "tally/rules.py", "2", "3 +")
    assert "rules.py" in match.server.reload()
    edit(game / "tally/rules.py", "3 +", "3")
    edit(game / "tally.yaml", "factor: 1", "factor: ten")
    assert "tally.yaml:7" in match.server.reload()
    match.playsAt(2)
    assert match.codeVersion == second

    edit(game / "tally.yaml", "factor: ten", "factor: 10")
    assert match.server.reload().startswith("Reloaded")
    match.playsAt(30)


def test_saving_any_module_reloads_whether_in_place_or_by_renaming(watched, game):
    versions = [watched.codeVersion]
    edit(game / "tally/room.py", "BONUS = 0", "BONUS = 100")
    watched.playsAt(101)
    versions.append(watched.codeVersion)

    # Twice, since a watch on the file itself would be lost with the first.
    rules, draft = game / "tally/rules.py", game / "tally/.rules.py.swp"
    for step in (2, 3):
        draft.write_text(edited(rules, str(step - 1), str(step)))
        draft.replace(rules)
        watched.playsAt(100 + step)
        versions.append(watched.codeVersion)
    assert len(set(versions)) == 4


def test_a_broken_save_leaves_the_old_code_until_a_good_one(watched, game):
    before = watched.codeVersion
    edit(game / "tally/rules.py", "1", "(")
    watched.server.waitFor(r"Not reloaded.*rules\.py")
    watched.playsAt(1)
    assert watched.codeVersion == before

    edit(game / "tally/rules.py", "(", "5")
    watched.playsAt(5)
    assert watched.codeVersion != before


def test_saving_the_yaml_applies_settings_and_opens_rooms(watched, game):
    edit(game / "tally.yaml", "factor: 1}}", "factor: 7}}\n      Annexe: {}")
    watched.server.waitFor("Reloaded")
    watched.playsAt(7)
    assert set(watched.rooms()) == {"Room", "Annexe"}


def test_mending_a_new_subpackage_that_broke_the_reload_reloads(watched, game):
    extras = game / "tally/extras"
    extras.mkdir()
    (extras / "__init__.py").write_text("STEP = (\n")
    edit(game / "tally/rules.py", "STEP = 1", "from .extras import STEP")
    watched.server.waitFor("Not reloaded.*extras")

    edit(extras / "__init__.py", "(", "4")
    watched.server.waitFor("Reloaded", timeout=5)
    watched.playsAt(4)
