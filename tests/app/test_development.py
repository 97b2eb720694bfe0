"""`serve --reload`, as the author's page sees it."""

import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from support.counting import EXTENSION, writeGame
from support.http import fetch
from support.nginx import AT_GAMES, WITHOUT_TLS, Nginx
from support.processes import runReynard
from support.sockets import RawClient

RENAMED = "points", "score"


@pytest.fixture
def edit(tmp_path):
    edit = writeGame(tmp_path)
    edit(EXTENSION, "    settings: Rules\n", "    settings: Rules\n    durable = True\n")
    return edit


def panelOf(server, origin="http://localhost:5173"):
    return connect(fetch(server, "/development.json").json["url"], origin=origin, proxy=None)


def reportWith(panel, matches):
    return next(report for report in iter(lambda: json.loads(panel.recv(30)), None) if matches(report))


def offerIn(panel, count):
    return reportWith(panel, lambda report: report["reload"] and report["reload"]["count"] == count)["reload"]


def viewOf(client):
    return next(each["data"] for each in reversed(client.received) if each.get("event") == "state")


def test_only_what_the_author_has_agreed_to_starts_afresh(serve, edit, tmp_path):
    server = serve("server.yaml", "--reload", "--types", "game.d.ts")
    ada = RawClient(server).join("Ada", "test")
    for command in ("add", "visit", "remind", "invite"):
        ada.request("call", cmd=command)
    with panelOf(server) as panel:
        edit(EXTENSION, *RENAMED)
        first = offerIn(panel, 1)
        assert first["names"] == ["Table in zone 'test', room 'Room'"] and "no place for $.points" in first["message"]
        server.waitFor(r"start afresh, press the button .* http://127.0.0.1:\d+/development.html")

        # An earlier offer is no consent to lose more.
        edit(EXTENSION, "count:", "total:")
        offerIn(panel, 2)
        for message in (first["offer"], "null", b"\xff"):
            panel.send(message)
        assert ada.request("call", cmd="visit")["ok"] == 2
        edit(EXTENSION, "total:", "count:")
        offer = offerIn(panel, 1)["offer"]
        assert "Reloaded" not in server.output
        panel.send(offer)
        reportWith(panel, lambda report: report == {"reload": None, "errors": []})
        assert ada.request("call", cmd="visit")["ok"] == 3
        assert "ok" in ada.request("call", cmd="add")
        assert viewOf(ada) == {"score": 0, "ticks": 0, "rings": 0}
        assert [each["data"]["name"] for each in ada.received if each.get("event") == "userLeft"] == ["Bot_1"]

        assert "visit:" in (tmp_path / "game.d.ts").read_text()
        edit(EXTENSION, "visit(", "stay(")
        reportWith(panel, lambda report: True)
        edit(EXTENSION, "count", "total")
        assert "stay:" in (tmp_path / "game.d.ts").read_text()
        panel.send(offerIn(panel, 1)["offer"])
        reportWith(panel, lambda report: report["reload"] is None)
        assert ada.request("call", cmd="stay")["ok"] == 1
    server.kill()
    server.start()
    (bob := RawClient(server).join("Bob", "test")).request("call", cmd="add", data={"times": 0})
    assert viewOf(bob)["score"] == 1


@pytest.mark.parametrize("choice", ["afresh", "migrate"])
def test_a_room_saved_before_the_change_waits_for_the_authors_choice(serve, edit, choice):
    server = serve("server.yaml", "--reload")
    RawClient(server).join("Ada", "test").request("call", cmd="add", data={"times": 7})
    server.stop()
    edit(EXTENSION, *RENAMED)
    server.start()
    with panelOf(server) as panel:
        offer = offerIn(panel, 1)["offer"]
        if choice == "afresh":
            panel.send(offer)
        else:
            migrate = "    def migrate(self, old): return {'score': old['points']}\n"
            edit(EXTENSION, "    def tick(", f"{migrate}    def tick(")
        reportWith(panel, lambda report: report["reload"] is None)
    (bob := RawClient(server).join("Bob", "test")).request("call", cmd="add", data={"times": 0})
    assert viewOf(bob)["score"] == {"afresh": 0, "migrate": 7}[choice]


def test_errors_reach_the_authors_page_and_no_other(serve, edit):
    edit(EXTENSION, "self.api.addBot(Helper, self.room)", "raise KeyError(user.name)")
    server = serve("server.yaml", "--reload", tracebacks=True)
    with panelOf(server) as panel:
        for name in "ABCDEFG":
            player = RawClient(server).join(name, "test")
            answers = [player.request("call", cmd="invite")["error"]["code"] for _ in range(2)]
        assert answers == ["internalError"] * 2 and "KeyError" not in str(player.received)
        errors = reportWith(
            panel,
            lambda report: (
                [each["count"] for each in report["errors"]] == [2] * 5 and "'G'" in report["errors"][0]["traceback"]
            ),
        )["errors"]
        assert len(errors) == 5 and errors[0]["message"] == "invite of Table in zone 'test', room 'Room' failed"
        assert errors[0]["traceback"].count("File ") == 1 and "raise KeyError(user.name)" in errors[0]["traceback"]
        edit(EXTENSION, "import attrs", "import attrs(")
        report = reportWith(panel, lambda report: report["reload"])
        assert "extension.py:3: SyntaxError" in report["reload"]["message"]
        assert (report["reload"]["offer"], report["errors"]) == (None, [])

    shared = fetch(server, "/development.json", headers={"origin": "http://localhost:3000"})
    assert shared.json["url"].startswith("ws://127.0.0.1:") and f":{server.port}/" not in shared.json["url"]
    assert "access-control-allow-origin" not in shared.headers
    assert fetch(server, "/development.json", headers={"sec-fetch-site": "same-site"}).status == 403
    for origin in ("https://example.com", "http://localhost.example.com", "null", None):
        with pytest.raises(InvalidStatus, match="403"):
            panelOf(server, origin)
    with pytest.raises(InvalidStatus, match="403"):
        connect(shared.json["url"][:-1], origin="http://localhost", proxy=None)


def test_a_stranger_behind_nginx_on_the_same_machine_gets_nothing(serve, edit, tmp_path):
    edit(EXTENSION, "self.api.addBot(Helper, self.room)", "raise KeyError('private')")
    server = serve("server.yaml", "--reload", tracebacks=True)
    with Nginx(tmp_path) as nginx, panelOf(server) as panel:
        nginx.start(server, WITHOUT_TLS | AT_GAMES)
        secret = fetch(nginx, "/games/development.json").json["url"].rpartition("/")[2]
        # What nginx would say of a visitor from elsewhere, and of one who claims to be local.
        for hops in ("203.0.113.9", "127.0.0.1, 203.0.113.9"):
            assert fetch(nginx, "/games/development.json", headers={"x-forwarded-for": hops}).status == 403

        # A proxy that says nothing lets the secret out, but leads nowhere with it.
        sockets = f"ws://127.0.0.1:{nginx.port}/games"
        with pytest.raises(InvalidStatus, match="404"):
            connect(f"{sockets}/{secret}", origin="http://localhost", proxy=None)
        with connect(f"{sockets}/ws", origin="http://localhost", proxy=None) as stranger:
            requests = [{"op": "login", "data": {"zone": "test"}}, {"op": "joinMe"}, {"op": "call", "cmd": "invite"}]
            for number, request in enumerate(requests):
                stranger.send(json.dumps({"id": number, **request}))
            heard = ""
            while "internalError" not in heard:
                heard += stranger.recv(30)
        reportWith(panel, lambda report: report["errors"])
        assert "private" not in heard and "Traceback" not in heard


def test_without_reload_there_is_none_of_it(serve, edit, tmp_path):
    server = serve("server.yaml")
    assert {fetch(server, f"/development.{suffix}").status for suffix in ("json", "js", "html")} == {404}
    assert "development" not in fetch(server, "/reynard.js").text
    assert "--types needs --reload" in runReynard("serve", "--types", "game.d.ts", cwd=tmp_path).stderr
