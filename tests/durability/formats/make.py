"""Writes the samples of the present formats: `PYTHONPATH=tests python -m durability.formats.make NUMBER`.

Run it once for each new format. The older samples stand for what users have on their disks, so never write them again.

    NUMBER.sqlite   the store of a real server that has been stopped with SIGTERM
    NUMBER.json     what its clients knew by then
    NUMBER.replay   a recording, made in memory, since a real server's would hold the path of its YAML
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from durability.player import Player
from durability.tools import edit, reynard
from reynard.features.accounts.repository import DEFAULT_REALM, AccountRepository
from reynard.store.location import makeStore
from reynard.testing import MemoryServer
from support.processes import ServerProcess

FOLDER = Path(__file__).parent
PASSWORD = "correct horse"
CENTURIES = 300 * 365 * 86400


def copyGame(folder):
    shutil.copy(FOLDER / "club.py", folder)
    return Path(shutil.copy(FOLDER / "club.yaml", folder))


def makeAccounts(data):
    """Ends in a crash between the commit of a match result and its rating."""
    server = ServerProcess(FOLDER / "club.yaml", "--data", data, cwd=data)
    try:
        names = ("Ada", "Cy", "Dan", "Mallory")
        ada, cy, dan, mallory = (Player(server).logIn(name, "register", password=PASSWORD) for name in names)
        eve = Player(server).logIn(token="card-7")
        assert reynard("user", "role", "Ada", "moderator", "--data", data).returncode == 0
        ada = Player(server).logIn("Ada", password=PASSWORD)

        cy.ask("setProfile", profile={"motto": "Onwards", "email": "cy@example.com"})
        cy.ask("addFriend", name="Ada")
        ada.ask("answerFriendRequest", name="Cy", accept=True)
        ada.ask("setFriendVariables", variables={"status": "rolling"})
        dan.ask("addFriend", name="Cy")
        cy.ask("setBlocked", name="Mallory")
        sanctions = [
            ada.ask("ban", name="Mallory", reason="Loaded dice"),
            ada.ask("mute", name="Dan", reason="Shouting", seconds=CENTURIES),
        ]

        ada.call("report", matchId="rated", loser=cy.user["key"])
        cy.readUntil(lambda message: message.get("event") == "ratingChanged")
        with suppress(ConnectionError):
            eve.call("report", matchId="unrated", loser=dan.user["key"], crashes=True)
        assert server.process.wait(60) == 9
    finally:
        server.kill()
    keys = {each.user["name"]: each.user["key"] for each in (ada, cy, dan, mallory, eve)}
    return {"keys": keys, "sanctions": sanctions}


async def issueLastingToken(data, name):
    """No `tokenLifetime` is as long as a sample must last."""
    store = makeStore(data, asyncio.get_running_loop(), isVisitor=True)
    await store.open()
    try:
        book = AccountRepository(store, DEFAULT_REALM, time.time, os.urandom)
        return await book.issueToken(await book.byName(name), CENTURIES)
    finally:
        await store.close()


def makeRooms(data):
    config = copyGame(data)
    # The result that the crash left waits for as long as the zone has no ratings.
    edit(config, "ratings: true", "ratings: false")
    server = ServerProcess(config, "--data", data, cwd=data)
    try:
        ada, bob = Player(server).logIn("Ada", password=PASSWORD), Player(server).logIn("Bob")
        ada.call("open")
        ada.ask("joinRoom", room="Private", password="sesame")
        ada.call("invite", key="absent")
        ada.ask("setUserVariables", variables={"colour": "red"})
        ada.ask("setRoomVariables", variables={"topic": "Dice"}, isPrivate=True)
        ada.ask("changeRoom", isLocked=True)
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
    hall = {
        "autoJoin": True,
        "isGame": True,
        "maxUsers": 4,
        "idleTimeout": 900,
        "variables": {"map": "harbour"},
        "extension": {"use": f"{FOLDER / 'club.py'}:Table"},
    }
    features = dict.fromkeys(("accounts", "variables", "ratings", "matchmaking"), True)
    with MemoryServer({"zones": {"test": {"record": True, **features, "rooms": {"Hall": hall}}}}, data=data) as server:
        ada, cy = server.register("Ada", "moderator"), server.register("Cy")
        ada.joinMe()
        ada.request("setUserVariables", {"variables": {"colour": "red"}})
        ada.call("invite", key="absent")
        ada.call("roll")
        server.advance(1)
        server.restart()
        ada.resume()
        ada.call("roll")
        ada.call("describe")
        ada.request("setUserVariables", {"variables": {"colour": "blue"}})
        ada.request("setRoomVariables", {"variables": {"topic": "Dice"}, "isPrivate": True})
        ada.request("changeRoom", {"isLocked": True})
        ada.call("win", matchId="final", loser=cy.key)
        server.advance(1)
        ada.call("describe")
        server.advance(1)
    # The room's second life, which starts from a state, members and a timer.
    return max((data / "recordings").iterdir())


def main(number):
    if list(FOLDER.glob(f"{number}.*")):
        raise SystemExit(f"Format {number} has its samples already.")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        known = makeAccounts(data)
        known["token"] = asyncio.run(issueLastingToken(data, "Cy"))
        known["seated"] = makeRooms(data)
        shutil.copyfile(data / "store.sqlite", FOLDER / f"{number}.sqlite")
        shutil.copyfile(makeRecording(data), FOLDER / f"{number}.replay")
    (FOLDER / f"{number}.json").write_text(json.dumps(known) + "\n")


if __name__ == "__main__":
    main(int(sys.argv[1]))
