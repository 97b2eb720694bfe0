from pathlib import Path

import pytest

from reynard import Refusal


@pytest.fixture
def server(reynardServer):
    return reynardServer(Path(__file__).with_name("server.yaml"))


@pytest.fixture
def party(server):
    screen, ann, bob = [server.login() for _ in range(3)]
    code = screen.createGame("quiz", asSpectator=True)["code"]
    ann.joinRoom(code=code, displayName="Ann")
    bob.joinRoom(code=code, displayName="Bob")
    screen.startMatch()
    return screen, ann, bob


def answer(server, phone, isRight=True):
    choices = server.extension(phone.roomId).settings.questions[phone.state["question"]]
    phone.call("answer", round=phone.state["round"], choice=choices[0 if isRight else 1])


def test_the_answer_and_the_points_stay_secret_until_all_have_answered(server, party):
    screen, ann, bob = party
    answer(server, ann)
    assert (bob.state["right"], bob.state["myChoice"], bob.state["scores"][ann.key]) == (None, None, 0)
    with pytest.raises(Refusal, match="tooLate"):
        answer(server, ann)
    server.advance(10)
    answer(server, bob)
    assert screen.state["right"] == ann.state["myChoice"]
    assert screen.state["scores"] == {ann.key: 200, bob.key: 150}


def test_a_phone_that_was_closed_for_long_gets_its_seat_back(server, party):
    screen, ann, _ = party
    answer(server, ann)
    ann.close()
    server.advance(50)
    again = server.login(guestToken=ann.guestToken)
    again.joinRoom(again.getMyRooms()[0]["id"])
    assert (again.match.me.name, screen.state["scores"][again.key]) == ("Ann", 200)
    answer(server, again)


def test_matches_add_up_on_the_weekly_board(server, party):
    screen, ann, bob = party
    for _ in range(2):
        screen.startMatch()
        while screen.match.phase == "playing":
            answer(server, ann)
            answer(server, bob, isRight=False)
            server.advance(4)
    entries = screen.request("getScores", {"board": "week"})["entries"]
    assert [(entry["name"], entry["score"]) for entry in entries] == [("Ann", 2000)]
