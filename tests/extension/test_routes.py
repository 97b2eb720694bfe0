import asyncio
import json
from typing import Annotated, Literal

import pytest
from msgspec import Meta

from reynard import HttpResponse, Refusal, RoomExtension, ZoneExtension, route
from reynard.config import ConfigError
from support.checks import oneZone


class Desk(ZoneExtension):
    @route("games/{number}", methods=["GET", "post"])
    def game(
        self,
        request,
        number: Annotated[int, Meta(ge=1)],
        side: Literal["a", "b"] = "a",
        isOn: bool = False,
        tags: list[int] | None = None,
        note: str = "",
    ):
        return [number, side, isOn, tags, note]

    @route("/games/new")
    def new(self, request):
        return f"{request.method} {request.path} {dict(request.params)}"

    @route("fail")
    def fail(self, request, code: str):
        raise KeyError(code) if code == "bug" else Refusal(code, "No.")

    @route("header")
    def header(self, request, value: str):
        return HttpResponse(b"", headers={"x-note": value})

    @route("slow")
    async def slow(self, request):
        await asyncio.sleep(1)


@pytest.fixture
def server(reynardServer):
    return reynardServer(oneZone({"desk": Desk}, limits={"maxPendingRoutes": 1}))


@pytest.mark.parametrize(
    ("url", "options", "expected"),
    [
        ("7", {}, [7, "a", False, None, ""]),
        ("7", {"json": [1]}, [7, "a", False, None, ""]),
        ("7?side=b&isOn=true&tags=1&tags=2&note=007&nocache=1&number=9", {}, [7, "b", True, [1, 2], "007"]),
        ("7?note=query&side=b", {"form": {"note": "é &=+%"}}, [7, "b", False, None, "é &=+%"]),
        ("7?note=query&tags=x", {"json": {"note": "json", "tags": [3], "number": 9}}, [7, "a", False, [3], "json"]),
    ],
)
def test_parameters_come_from_the_path_the_body_and_the_query(server, url, options, expected):
    response = server.fetch(f"/test/games/{url}", "POST", **options)
    assert (response.status, response.contentType, json.loads(response.body)) == (200, "application/json", expected)


@pytest.mark.parametrize(
    ("url", "options"),
    [
        *((url, {}) for url in ("0", "x", "9" * 30, "7?side=c", "7?tags=x", "7?note=%ff", "7?" + "a=1&" * 1001)),
        ("7", {"json": {"isOn": "true"}}),
        ("7", {"json": {"other": json.loads("[" * 50 + "]" * 50)}}),
    ],
)
def test_a_bad_parameter_is_refused(server, url, options):
    response = server.fetch(f"/test/games/{url}", "POST", **options)
    assert (response.status, json.loads(response.body)["error"]["code"]) == (400, "badRequest")


def test_a_fixed_step_wins_and_other_paths_and_methods_are_refused(server):
    assert server.fetch("/test/games/new?a=1&a=2").body == b"GET games/new {'a': '2'}"
    assert [server.fetch(f"/test/{path}").status for path in ("games", "games/", "games/1/2", "slow")] == [404] * 3 + [
        204
    ]
    response = server.fetch("/test/games/1", "DELETE")
    assert (response.status, response.headers) == (405, {"allow": "GET, POST"})


@pytest.mark.parametrize(("code", "status"), [("other", 400), ("notAllowed", 403), ("noSuchGame", 404), ("bug", 500)])
def test_a_refusal_has_its_status_and_a_bug_shows_nothing(server, code, status):
    response = server.fetch(f"/test/fail?code={code}")
    assert (response.status, b"bug" in response.body, len(server.takeErrors())) == (status, False, code == "bug")


@pytest.mark.parametrize("step", ["..", "a%2Fb", "a%5Cb", "%00", "%ff"])
def test_a_step_of_the_path_is_never_more_than_one(server, step):
    assert server.fetch(f"/test/games/{step}").status == 404


def test_a_users_text_cannot_add_a_header(server):
    assert server.fetch("/test/header?value=a%0d%0aSet-Cookie:+b").status == 500
    assert "cannot be sent" in str(server.takeErrors()[0])


def test_requests_under_way_are_bounded(server):
    server.registry.zones["test"].routesUnderWay = 1
    assert server.fetch("/test/slow").status == 503
    server.registry.zones["test"].routesUnderWay = 0
    assert [server.fetch("/test/slow").status for _ in range(2)] == [204, 204]


@pytest.mark.parametrize(
    ("base", "decorators", "cause"),
    [
        (RoomExtension, [route("a")], "only a zone extension"),
        (ZoneExtension, [route("a/{missing}")], "name one of its parameters"),
        (ZoneExtension, [route("a", ["FETCH"])], "methods are among"),
        (ZoneExtension, [route("a"), route("/a")], "already"),
    ],
)
def test_a_faulty_route_is_refused_at_load(reynardServer, base, decorators, cause):
    def handler(self, request):
        pass

    for decorate in decorators:
        decorate(handler)
    with pytest.raises(ConfigError, match=cause):
        reynardServer(type("Faulty", (base,), {"handler": handler}))
