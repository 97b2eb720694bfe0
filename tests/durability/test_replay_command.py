"""`reynard replay` on what a real server has recorded."""

import pytest

from durability.formats.make import FOLDER
from durability.player import Player
from durability.tools import complaintOf, edit, reynard

RECORDING = (FOLDER / "1.replay").read_bytes()


def test_a_recording_replays_the_same_until_the_rules_change(serve, game, tmp_path):
    server = serve(game / "tally.yaml", "--data", tmp_path / "data")
    ada = Player(server).logIn("Ada").sit()
    assert [ada.call("add") for _ in range(3)] == [1, 2, 3]
    assert server.stop() == 0
    [recording] = (tmp_path / "data/recordings").iterdir()

    same = reynard("replay", recording)
    assert (same.returncode, same.stderr) == (0, "")
    assert "turns come out the same" in same.stdout

    edit(game / "tally/room.py", "+= self.worth", "+= self.worth + self.state.total // 2")
    changed = reynard("replay", recording)
    assert (changed.returncode, changed.stderr) == (1, "")
    assert "differs: the command 'add' by 'Ada'" in changed.stdout
    assert "The answer: recorded: 3 now: 4" in " ".join(changed.stdout.split())


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "No such file"),
        (b"zones: {}\n", "is not a recording"),
        (RECORDING[:40], "is damaged"),
        (RECORDING.replace(b"command", b"\xff" * 7, 1), "is damaged"),
    ],
    ids=["missing", "foreign", "cut short", "garbled"],
)
def test_a_file_that_cannot_be_replayed_gets_one_line(tmp_path, content, complaint):
    file = tmp_path / "match.replay"
    if content is not None:
        file.write_bytes(content)
    line = complaintOf(reynard("replay", file))
    assert complaint in line
    assert str(file) in line
