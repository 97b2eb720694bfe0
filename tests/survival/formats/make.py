"""Writes the samples of the present formats: `PYTHONPATH=tests python -m survival.formats.make NUMBER`.

Run it once for each new format. The older samples stand for what users have on their disks, so never write them again.

    NUMBER.sqlite   the store of a real server that has been stopped with SIGTERM
    NUMBER.json     what its clients knew by then
    NUMBER.replay   a recording, made in memory, since a real server's would hold the path of its YAML
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from reynard.testing import MemoryServer
from support.processes import ServerProcess
from survival.player import Player

FOLDER = Path(__file__).parent


def makeStore(data):
    server = ServerProcess(FOLDER / "club.yaml", "--data", data, cwd=data)
    try:
        ada, bob = Player(server).logIn("Ada"), Player(server).logIn("Bob")
        ada.call("open")
        ada.request("joinRoom", {"room": "Private", "password": "sesame"})
        ada.call("invite", key="absent")
        ada.call("roll")
        ada.untilView(lambda view: len(view["rolls"]) == 2)
        bob.sit("Hall").call("roll")
    finally:
        assert server.stop() == 0, server.output
    return {
        each.user["name"]: {
            "token": each.token,
            "user": each.user,
            "room": each.heard("roomJoined")[0]["id"],
            "rolls": each.view["rolls"],
        }
        for each in (ada, bob)
    }


def makeRecording(data):
    rooms = {"Hall": {"autoJoin": True, "extension": {"use": f"{FOLDER / 'club.py'}:Table"}}}
    with MemoryServer({"zones": {"test": {"record": True, "rooms": rooms}}}, data=data) as server:
        ada = server.join("Ada")
        ada.call("invite", key="absent")
        ada.call("roll")
        server.advance(1)
        server.restart()
        ada.resume()
        ada.call("roll")
        server.advance(1)
    # The room's second life, which starts from a state, members and a timer.
    return max((data / "recordings").iterdir())


def main(number):
    if list(FOLDER.glob(f"{number}.*")):
        raise SystemExit(f"Format {number} has its samples already.")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        known, recording = makeStore(data), makeRecording(data)
        shutil.copyfile(data / "store.sqlite", FOLDER / f"{number}.sqlite")
        shutil.copyfile(recording, FOLDER / f"{number}.replay")
    (FOLDER / f"{number}.json").write_text(json.dumps(known) + "\n")


if __name__ == "__main__":
    main(int(sys.argv[1]))
