"""Configurations, edits and commands that these tests share."""

import json
import subprocess
from pathlib import Path

from support.processes import REYNARD, runReynard

GAMES = Path(__file__).with_name("games")


def journalConfig(folder, lobby="Lobby", rooms=None, **top):
    """Writes a YAML file with the zone `test`. `lobby` and the values of `rooms` name classes of the journal game."""

    def use(name):
        return {"use": f"{GAMES / 'journal.py'}:{name}"}

    zone = {
        "resumeGrace": 600,
        "extensions": {"lobby": use(lobby)},
        "rooms": {name: {"extension": use(cls)} for name, cls in (rooms or {}).items()},
    }
    path = folder / "server.yaml"
    path.write_text(json.dumps({"zones": {"test": zone}, **top}))
    return path


def edited(file, old, new):
    text = file.read_text()
    assert old in text
    return text.replace(old, new)


def edit(file, old, new):
    file.write_text(edited(file, old, new))


def reynard(*arguments, prefix=()):
    if not prefix:
        return runReynard(*arguments)
    return subprocess.run([*prefix, REYNARD, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=60)


def complaintOf(result):
    """The one line with which a command has failed."""
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1), result
    return result.stderr
