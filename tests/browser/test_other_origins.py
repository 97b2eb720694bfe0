"""What a page of another origin may do. The server is at 127.0.0.1, and the page is the same server's, at localhost."""

import json

import pytest

from support.http import fetch

GAME = """
from reynard import HttpResponse, ZoneExtension, route


class Notes(ZoneExtension):
    @route("note", methods=["GET", "PUT"])
    def note(self, request, text: str = ""):
        return HttpResponse(text + request.headers.get("authorization", ""), headers={"x-count": "1"})

    @route("mine", methods=["PUT"], login=True)
    def mine(self, request, text: str):
        return {"text": f"{request.caller.name}: {text}"}

    @route("note", methods=["DELETE"], login=True)
    def forget(self, request):
        pass

    @route("files/{name}", methods=["DELETE"], login=True)
    def remove(self, request, name: str):
        pass
"""
TRY_EVERYTHING = """async (server) => {
  const play = async (transport) => {
    const client = await (await import(`${server}/reynard.js`)).connect({ transport });
    await client.login("notes");
    await client.close();
    return true;
  };
  const attempts = {
    module: async () => Boolean((await import(`${server}/reynard-realtime.js`)).Prediction),
    websocket: () => play("websocket"),
    polling: () => play("polling"),
    get: async () => (await fetch(`${server}/notes/note`)).headers.get("x-count") === "1",
    put: async () => {
      const headers = { "content-type": "application/json", authorization: "!" };
      const response = await fetch(`${server}/notes/note`, { method: "PUT", headers, body: '{"text": "Hi"}' });
      return (await response.text()) === "Hi!";
    },
    asUser: async () => {
      const client = await (await import(`${server}/reynard.js`)).connect();
      await client.login("notes", "Ada");
      const response = await client.fetch("mine", { method: "PUT", json: { text: "Hi" } });
      const withoutToken = await fetch(response.url, { method: "PUT" });
      return (await response.json()).text === "Ada: Hi" && withoutToken.status === 401;
    },
    file: async () => (await fetch(`${server}/notes/files/read.txt`)).ok,
    withCookies: async () => (await fetch(`${server}/notes/note`, { credentials: "include" })).ok,
    index: async () => (await fetch(`${server}/`)).ok,
    console: async () => (await fetch(`${server}/admin/`)).ok,
    adminApi: async () => Boolean(await fetch(`${server}/admin/api/status`, { headers: { authorization: "!" } })),
    plainAdminApi: async () => Boolean(await fetch(`${server}/admin/api/status`)),
    metrics: async () => Boolean(await fetch(`${server}/metrics`)),
  };
  const worked = [];
  for (const [name, attempt] of Object.entries(attempts)) if (await attempt().catch(() => false)) worked.push(name);
  return worked;
}"""
PLAYING = ["module", "websocket", "polling"]


@pytest.fixture
def serveNotes(serve, tmp_path):
    def start(origins):
        (tmp_path / "notes.py").write_text(GAME)
        (tmp_path / "web/files").mkdir(parents=True)
        (tmp_path / "web/files/read.txt").write_text("A file at the path of a route.")
        zones = {"notes": {"extensions": {"notes": {"use": "notes.py:Notes"}}}}
        (tmp_path / "server.yaml").write_text(json.dumps({"origins": origins, "zones": zones}))
        return serve("server.yaml")

    return start


@pytest.mark.parametrize(
    ("origins", "allowed"),
    [
        (None, [*PLAYING, "asUser"]),
        (["http://localhost:*"], [*PLAYING, "get", "put", "asUser", "file"]),
        (["https://example.com"], []),
    ],
)
def test_a_page_of_another_origin(serveNotes, browser, origins, allowed):
    server = serveNotes(origins)
    with browser.new_page() as page:
        page.goto(f"http://localhost:{server.port}/")
        assert page.evaluate(TRY_EVERYTHING, server.url) == allowed


def test_caches_keep_the_origins_apart(serveNotes):
    server = serveNotes(["https://example.com"])
    assert fetch(server, "/reynard.js").headers["vary"] == "origin"
    assert fetch(server, "/notes/note", headers={"origin": "null"}).headers["access-control-allow-origin"] is None
