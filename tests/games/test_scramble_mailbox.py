import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from msgspec import msgpack

URL = "/scramble/scramble.jsp"
GAME = {
    "pno": "1",
    "nTurn": "5",
    "rnd": "2",
    "p2score": "-14",
    "pwd": "a&b=c é+%",
    "p1hand": "1,2,3",
    "p2hand": "4,5,6",
    "board": "7|8|9",
    "order": "10,11",
    "p1toopen": "true",
    "p2toopen": "false",
    "p1score": "14",
}
EMPTY = "v=v&nErrorNumber=0&" + "&".join(f"{name}=+" for name in GAME)
STORED = "v=v&messageID=42"


def config(**settings):
    lobby = {"use": "reynard.games.scramble:Lobby", "settings": settings}
    return {"zones": {"scramble": {"extensions": {"lobby": lobby}}}}


def insertion(**changes):
    params = {"action": "INSERT", "filename": 7, "messageID": 41, **GAME, **changes}
    return {name: str(value) for name, value in params.items() if value is not None}


def ask(server, **params):
    response = server.fetch(URL, "POST", form=params)
    assert response.status == 200
    return response.body.decode()


def insert(server, **changes):
    return ask(server, **insertion(**changes))


def view(server, filename=7):
    return ask(server, action="VIEW", filename=str(filename))


def error(number):
    return f"v=v&nErrorNumber={number}"


@pytest.fixture
def server(reynardServer):
    return reynardServer(config(mailbox=True, maxMailboxGames=2, maxMailboxBytes=100))


def test_the_mailbox_is_off_unless_it_is_asked_for(reynardServer):
    server = reynardServer(config())
    assert server.fetch(URL, "POST", form=insertion()).status == 404
    server.reload(config(mailbox=True))
    assert view(server) == EMPTY


def test_what_is_inserted_is_viewed_in_order_also_after_a_crash(server):
    assert insert(server, nocache="0.31") == STORED
    server.restart(crash=True)
    assert parse_qsl(view(server)) == [("v", "v"), ("nErrorNumber", "0"), *GAME.items()]
    assert "&pwd=a%26b%3Dc+%C3%A9%2B%25&" in view(server)
    assert view(server, "+007") == view(server)
    assert view(server, -7) == EMPTY


def test_parameters_may_come_in_the_query_the_body_or_both(server):
    assert server.fetch(f"{URL}?{urlencode(insertion())}").body.decode() == STORED
    assert server.fetch(f"{URL}?action=VIEW", "POST", form={"filename": "7"}).body.decode() == view(server) != EMPTY


def test_a_field_that_is_left_out_or_empty_reads_as_a_space(server):
    insert(server)
    insert(server, nTurn=6, pno=2, pwd="", board=None)
    assert {"pwd": " ", "board": " ", "pno": "2"}.items() <= dict(parse_qsl(view(server))).items()


def test_clearing_removes_the_game_and_its_turn_number(server):
    insert(server)
    assert ask(server, action="CLEAR", filename="7") == "deleting"
    assert view(server) == EMPTY
    assert insert(server, nTurn=0) == STORED


@pytest.mark.parametrize("action", ["INSERT", "VIEW", "CLEAR"])
def test_a_filename_that_is_no_integer_is_error_7_whatever_else_is_wrong(server, action):
    for filename in (None, "", "x", "7.0", " 7", "7\n", "1_0", "٧", "../7", "9" * 5000):
        assert insert(server, action=action, filename=filename, pno=3, messageID="x") == error(7)


@pytest.mark.parametrize(
    ("field", "values", "number"),
    [
        ("pno", [0, 3], 1),
        ("nTurn", [5, 4, -6], 2),
        ("rnd", [], 3),
        ("p2score", [], 6),
        ("p1score", [], 5),
        ("messageID", [], 8),
    ],
)
def test_each_fault_has_its_number_and_stores_nothing(server, field, values, number):
    insert(server)
    before = view(server)
    for value in [*values, None, "", "x", "6.5"]:
        assert insert(server, **{"nTurn": 6, "board": "new", field: value}) == error(number)
    assert view(server) == before


def test_of_several_faults_the_last_is_answered(server):
    faults = {}
    for field, number in {"pno": 1, "nTurn": 2, "rnd": 3, "p2score": 6, "p1score": 5, "messageID": 8}.items():
        faults[field] = "x"
        assert insert(server, **faults) == error(number)
    assert view(server) == EMPTY


def test_turns_are_compared_as_numbers(server):
    assert [insert(server, nTurn=turn) for turn in (9, 10, 9)] == [STORED, STORED, error(2)]


def test_an_unknown_action_is_error_11(server):
    assert insert(server, action="insert") == insert(server, action=None) == error(11)


def test_a_game_is_limited_in_bytes(server):
    room = 100 - len("".join({**GAME, "board": ""}.values()).encode())
    assert insert(server, board="x" * (room - 1) + "é") == error(9)
    assert view(server) == EMPTY
    assert insert(server, board="x" * room) == STORED


def test_a_full_mailbox_takes_moves_but_no_new_game_until_one_is_cleared(server):
    assert insert(server, filename=1) == insert(server, filename=2) == STORED
    server.restart(crash=True)
    assert ask(server, action="CLEAR", filename="99") == "deleting"
    assert insert(server, filename=3) == error(10)
    assert insert(server, filename=1, nTurn=6) == STORED
    ask(server, action="CLEAR", filename="2")
    assert insert(server, filename=3) == STORED


def test_the_mailbox_cannot_reach_a_real_game_of_the_same_number(server):
    ada = server.login()
    claim = ada.call("newGame", againstBot=True)
    assert view(server, claim["number"]) == EMPTY
    insert(server, filename=claim["number"])
    ask(server, action="CLEAR", filename=str(claim["number"]))
    server.restart()
    assert server.login().call("describeGames", games=[claim])[0]["round"] == 1


def test_over_real_http_simultaneous_requests_keep_the_limit_and_the_turn_order(serve, tmp_path):
    path = tmp_path / "server.yaml"
    path.write_text(json.dumps(config(mailbox=True, maxMailboxGames=25)))
    url, opener = serve(path).url + URL, build_opener(ProxyHandler({}))

    def fetch(query="", form=None):
        with opener.open(f"{url}?{query}", form and urlencode(form).encode()) as response:
            assert response.headers["cache-control"] == "no-store"
            return response.read().decode()

    with ThreadPoolExecutor(30) as threads:
        sameTurn = list(threads.map(lambda _: fetch(form=insertion()), range(10)))
        newGames = list(threads.map(lambda number: fetch(form=insertion(filename=number)), range(100, 130)))
    assert sorted(sameTurn) == [STORED] + [error(2)] * 9
    assert sorted(newGames) == [STORED] * 24 + [error(10)] * 6
    assert dict(parse_qsl(fetch("action=VIEW&filename=7&nocache=1"))) == {"v": "v", "nErrorNumber": "0", **GAME}
    assert fetch("action=CLEAR&filename=7") == "deleting"
    assert fetch("action=VIEW&filename=7") == EMPTY


HOUR = 3600


def test_a_game_goes_when_nobody_has_moved_for_keepDays_and_frees_its_place(reynardServer):
    server = reynardServer(config(mailbox=True, maxMailboxGames=2, keepDays=0.25))
    assert insert(server, filename=1) == insert(server, filename=2) == STORED
    server.advance(5 * HOUR)
    assert insert(server, filename=2, nTurn=6) == STORED
    assert view(server, 1) != EMPTY
    server.restart(crash=True)
    server.advance(2 * HOUR + 1)
    assert view(server, 1) == EMPTY != view(server, 2)
    assert [insert(server, filename=number) for number in (3, 4)] == [STORED, error(10)]


def test_a_game_that_was_stored_without_a_time_gets_its_full_term(reynardServer):
    server = reynardServer(config(mailbox=True, maxMailboxGames=1, keepDays=0.25))
    server.store.commit("scramble/lobby", {}, {"mailbox/7": msgpack.encode(GAME), "mailboxCount": msgpack.encode(1)})
    server.advance(6 * HOUR)
    assert parse_qsl(view(server))[2:] == list(GAME.items())
    server.advance(HOUR + 1)
    assert (view(server), insert(server, filename=8)) == (EMPTY, STORED)


def test_one_address_cannot_fill_the_mailbox(serve, tmp_path):
    path = tmp_path / "server.yaml"
    path.write_text(json.dumps({"proxies": {"trusted": ["127.0.0.1"]}, **config(mailbox=True, maxGamesPerAddress=1)}))
    url, opener = serve(path).url + URL, build_opener(ProxyHandler({}))

    def post(address, number, **changes):
        form = urlencode(insertion(filename=number, **changes)).encode()
        with opener.open(Request(url, form, {"X-Forwarded-For": address} if address else {})) as response:
            return response.read().decode()

    assert [post("2001:db8::1", 1), post("2001:db8::2", 2)] == [STORED, error(10)]
    assert post("203.0.113.7", 2) == post("203.0.113.7", 1, nTurn=6) == post(None, 3) == post(None, 4) == STORED
    post("203.0.113.7", 1, action="CLEAR")
    assert [post("2001:db8::2", 5), post("203.0.113.7", 6)] == [STORED, error(10)]
