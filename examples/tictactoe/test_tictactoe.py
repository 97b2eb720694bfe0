from pathlib import Path

import pytest

from reynard import Refusal


@pytest.fixture
def server(reynardServer):
    return reynardServer(Path(__file__).with_name("server.yaml"))


def play(first, second, cells):
    for move, cell in enumerate(cells):
        (second if move % 2 else first).call("place", cell=cell)


def test_three_in_a_row_wins(server):
    x, o = server.join(), server.join()
    play(x, o, [0, 3, 1, 4, 2])
    assert o.state["result"] == "X"
    assert o.state["winningCells"] == [0, 1, 2]


def test_a_player_who_leaves_forfeits(server):
    x, o = server.join(), server.join()
    x.close()
    assert o.state["result"] == "forfeit"


def test_a_game_goes_on_after_a_crash(server):
    x, o = server.join(), server.join()
    play(x, o, [0, 3])
    server.restart(crash=True)
    x.resume()
    o.resume()
    play(x, o, [1, 4, 2])
    assert o.state["result"] == "X"


def test_a_move_out_of_turn_is_refused(server):
    _, o = server.join(), server.join()
    with pytest.raises(Refusal, match="notYourTurn"):
        o.call("place", cell=4)


def test_a_full_board_without_a_line_is_a_draw(server):
    x, o = server.join(), server.join()
    play(x, o, [0, 1, 2, 4, 3, 5, 7, 6, 8])
    assert x.state["result"] == "draw"


def test_a_line_made_with_the_last_square_wins(server):
    x, o = server.join(), server.join()
    play(x, o, [0, 1, 2, 3, 4, 5, 7, 6, 8])
    assert x.state["result"] == "X"


@pytest.mark.parametrize(("cell", "code"), [(4, "cellTaken"), (9, "badRequest"), (-1, "badRequest")])
def test_only_a_free_square_can_be_played(server, cell, code):
    x, o = server.join(), server.join()
    x.call("place", cell=4)
    with pytest.raises(Refusal, match=code):
        o.call("place", cell=cell)


def test_nobody_moves_before_a_game_or_after_it(server):
    x = server.join()
    with pytest.raises(Refusal, match="notYourTurn"):
        x.call("place", cell=0)
    o = server.join()
    play(x, o, [0, 3, 1, 4, 2])
    with pytest.raises(Refusal, match="notYourTurn"):
        o.call("place", cell=5)


def test_players_are_seated_in_pairs(server):
    for _ in range(5):
        server.join()
    assert [room.userCount for room in server.zone().rooms] == [2, 2, 1]


def test_the_next_game_starts_when_both_are_ready(server):
    x, o = server.join(), server.join()
    play(x, o, [0, 3, 1, 4, 2])
    o.call("ready")
    assert x.state["result"] == "X"
    x.call("ready")
    assert x.state["cells"] == [""] * 9
    assert x.state["marks"] == {o.key: "X", x.key: "O"}


def test_a_player_can_neither_play_alone_nor_restart_a_game(server):
    x = server.join()
    with pytest.raises(Refusal, match="alreadyPlaying"):
        x.call("ready")
    server.join()
    with pytest.raises(Refusal, match="alreadyPlaying"):
        x.call("ready")


def test_leaving_after_a_game_keeps_its_result_and_frees_the_seat(server):
    x, o = server.join(), server.join()
    play(x, o, [0, 3, 1, 4, 2])
    x.call("ready")
    x.close()
    assert o.state["result"] == "X"
    o.call("ready")
    newcomer = server.join()
    assert newcomer.state["marks"] == {o.key: "X", newcomer.key: "O"}


def test_a_table_goes_with_its_last_player(server):
    for client in server.join(), server.join():
        client.close()
    assert server.zone().rooms == []
