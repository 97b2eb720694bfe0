import http.client

import pytest

DESK = """
from reynard import ZoneExtension, route

class Desk(ZoneExtension):
    @route("{name}", methods=["POST"])
    def create(self, request, name: str):
        return name

    @route("api/blob", methods=["GET", "PUT"])
    def blob(self, request):
        return len(request.body)

    @route("api/tags")
    def tags(self, request, tag: list):
        return tag
"""


def fetch(server, method, path, body=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=10)
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read()


def test_head_on_the_polling_endpoint_is_refused_without_a_traceback(serveGame):
    assert fetch(serveGame(""), "HEAD", "/poll/open") == (405, b"")


def test_a_route_for_another_method_does_not_hide_a_web_file(serveGame, tmp_path):
    (tmp_path / "web").mkdir()
    (tmp_path / "web/app.js").write_text("1")
    assert fetch(serveGame(DESK.replace('"{name}"', '"x/{name}"')), "GET", "/z/app.js") == (200, b"1")
    assert fetch(serveGame(DESK), "GET", "/z/app.js") == (200, b"1")


@pytest.mark.parametrize(("body", "headers"), [(b"\x89PNG", {}), (b"[12]", {"content-type": "application/json"})])
def test_a_route_without_parameters_can_read_any_body(serveGame, body, headers):
    assert fetch(serveGame(DESK), "PUT", "/z/api/blob", body, headers) == (200, b"4")


def test_a_get_route_answers_head(serveGame):
    assert fetch(serveGame(DESK), "HEAD", "/z/api/blob") == (200, b"")


def test_a_bare_list_takes_a_repeated_parameter(serveGame):
    assert fetch(serveGame(DESK), "GET", "/z/api/tags?tag=a&tag=b") == (200, b'["a","b"]')
