import http.client
import shutil
import socket

import pytest

from reynard.config import ConfigError, configFromDict
from support.processes import ServerProcess
from support.sockets import RawClient

GAME = """
import asyncio
from reynard import HttpResponse, ZoneExtension, route

class Lobby(ZoneExtension):
    @route("echo/{word}", ["POST"])
    async def echo(self, request, word: str, times: int):
        await asyncio.sleep(0)
        return HttpResponse(word * times, status=201, headers={"X-Agent": request.headers["x-agent"]})
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    files = {
        "game.py": GAME,
        "web/index.html": "front page",
        "web/art/é b.js": "script",
        "web/.secret": "hidden",
        "server.yaml": "zones:\n  café: {title: <b>, extensions: {a: {use: game.py:Lobby}}}\n  bare:\n"
        "  framed: {embedIn: ['https://a.example', 'http://b.example:81']}\n",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    running = ServerProcess("server.yaml", cwd=folder)
    yield running
    running.stop()
    assert "Traceback" not in running.output


def fetch(server, path, method="GET", **options):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request(method, path, **options)
    response = connection.getresponse()
    return response, response.read().decode()


@pytest.mark.parametrize(
    "headers",
    [
        *({"Range": value} for value in ("bytes=x", "bytes=5-1", "bytes=-0", "bytes=0-1,900-", "lines=1-2", "bytes=-")),
        *({"If-Modified-Since": value} for value in ("", "soon", "a b c", "Sun, 99 Xxx 2020 99:00:00 GMT", "1 1")),
    ],
)
def test_a_malformed_condition_is_ignored(server, headers):
    assert fetch(server, "/caf%C3%A9/", headers=headers)[1] == "front page"
    assert "Traceback" not in server.output


def test_a_route_is_served_uncached_even_after_a_caller_has_hung_up(server):
    with socket.create_connection(("127.0.0.1", server.port)) as impatient:
        impatient.sendall(b"POST /caf%C3%A9/echo/a?times=1 HTTP/1.1\r\nX-Agent: gone\r\n\r\n")
    response, body = fetch(server, "/caf%C3%A9/echo/%C3%A9%20", "POST", body="times=2", headers={"x-agent": "test"})
    assert (response.status, body, response.getheader("x-agent")) == (201, "é é ", "test")
    assert response.getheader("cache-control") == "no-store"


def test_a_range_is_served(server):
    assert fetch(server, "/caf%C3%A9/", headers={"Range": "bytes=6-"})[1] == "page"


def test_the_front_page_links_the_zones_that_have_a_page(server):
    page = fetch(server, "/")[1]
    assert '<a href="caf%C3%A9/">&lt;b&gt;</a>' in page
    assert "<h2>bare</h2>" in page


def test_web_files_and_the_client_are_served(server):
    assert fetch(server, "/caf%C3%A9?x=1")[0].getheader("location") == "./caf%C3%A9/?x=1"
    assert fetch(server, "/caf%C3%A9/")[1] == "front page"
    assert fetch(server, "/healthz")[1] == "ok\n"
    for path in ("/caf%C3%A9/art/%C3%A9%20b.js", "/reynard.js"):
        assert fetch(server, path)[0].getheader("content-type") == "text/javascript; charset=utf-8"


@pytest.mark.parametrize(
    "path",
    ["../game.py", "%2e%2e/game.py", "..%2fgame.py", "%2fgame.py", ".secret", "art/", "%00", "%ff", "x" * 999, "/a"],
)
def test_nothing_outside_the_web_folder_is_served(server, path):
    assert fetch(server, f"/caf%C3%A9/{path}")[0].status == 404


def test_bad_requests_get_a_status(server):
    assert fetch(server, "/ws")[0].status == 426
    assert fetch(server, "/ws", "HEAD")[0].status in (405, 426)
    assert fetch(server, "/ws", headers={"Connection": "Upgrade", "Upgrade": "websocket\xff\x01"})[0].status == 400
    assert fetch(server, "/ws", headers={"Connection": "Upgrade", "Upgrade": "websocket"})[0].status == 400
    assert fetch(server, "/", "POST", body="x")[0].status == 405
    assert fetch(server, "/reynard.js", headers={"Range": "bytes=9-1", "If-Modified-Since": "x"})[0].status == 200
    assert fetch(server, "/", "POST", headers={"Content-Length": str(2**40)})[0].status == 413


def test_an_endless_chunked_body_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n10001\r\n" + b"x" * 0x10001)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_kept_alive_connection_can_become_a_websocket(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("GET", "/healthz")
    connection.getresponse().read()
    assert RawClient(server, connected=connection.sock).request("ping") == {"re": 1, "ok": None}


def test_only_the_origins_that_a_zone_lists_may_frame_it(server):
    policies = [fetch(server, path)[0].getheader("content-security-policy") for path in ("/", "/bare/", "/framed/")]
    own = "frame-ancestors 'self'"
    assert policies == [own, own, f"{own} https://a.example http://b.example:81"]


@pytest.mark.parametrize("origin", ["a.example", "https://a.example; script-src *", "https://a.example\n", ""])
def test_what_is_no_origin_cannot_get_into_the_header(origin):
    with pytest.raises(ConfigError, match="nor an origin"):
        configFromDict({"zones": {"game": {"embedIn": [origin]}}})


def test_a_file_that_is_rolled_back_is_sent_again_whatever_its_date_and_size(server):
    page, older, path = server.folder / "web/page.txt", server.folder / "older.txt", "/caf%C3%A9/page.txt"
    older.write_text("version 1")
    page.write_text("version 2")
    first, _ = fetch(server, path)
    tag, date = first.headers["etag"], first.headers["last-modified"]
    for tags in (tag, f'"other", W/{tag}'):
        assert fetch(server, path, headers={"If-None-Match": tags})[0].status == 304
    assert fetch(server, path, headers={"Range": "bytes=8-", "If-Range": tag})[1] == "2"

    shutil.copystat(page, older)
    older.replace(page)
    for headers in (
        {"If-None-Match": tag, "If-Modified-Since": date},
        {"If-Modified-Since": date},
        {"Range": "bytes=8-", "If-Range": tag},
    ):
        assert fetch(server, path, headers=headers)[1] == "version 1"
