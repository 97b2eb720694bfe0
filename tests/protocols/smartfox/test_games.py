"""The games of 2X clients, and what their owners and moderators may do."""

import pytest

from reynard import Refusal, RoomExtension

RANKED = [[None, "rank", 1, ">", 3.0]]


class Table(RoomExtension):
    durable = True


@pytest.fixture
def club(start):
    table = {"use": Table}
    return start(
        roomExtensions={"table": table}, matchmaking={"games": {"duel": {"extension": table, "allowCreateGame": True}}}
    )


def ranked(server, name):
    client = server.login(name)
    client.request("setUserVariables", {"variables": {"rank": 5}})
    return client


@pytest.mark.parametrize("settings", [{"xn": "table"}, {"g": "duel"}])
def test_a_durable_game_keeps_its_conditions_through_a_restart(club, settings):
    server, enter = club
    enter("ann").ask(302, n="Den", gpme=RANKED, gns=True, **settings)
    [room] = server.zone().findUser("ann").rooms
    server.restart()
    with pytest.raises(Refusal, match="conditions"):
        server.login("novice").joinRoom(room.id)
    assert server.zone().findRoom(room.id)._condition.startsWith == 2


@pytest.mark.parametrize("isPublic", [True, False])
def test_the_start_of_a_game_is_announced_as_its_last_player_comes_and_goes(club, isPublic):
    server, enter = club
    ann, bob = enter("ann"), enter("bob")
    ann.ask(302, n="Den", gip=isPublic, gns=True, gmp=2, ginp=[bob.id])
    [invitation] = [each["ii"] for id, each in bob.heard() if id == 300]
    for id, parameters, isStarted in ((301, {"i": invitation, "r": 0}, True), (14, {}, False)):
        bob.ask(id, **parameters)
        server.advance(2)
        assert [each["vl"][0][:3] for id, each in ann.heard() if id == 11] == [["$GS", 1, isStarted]]


def test_a_quick_join_passes_over_a_game_whose_conditions_the_user_does_not_meet(club):
    server, enter = club
    enter("ann").ask(302, n="Den", g="duel", gpme=RANKED)
    [room] = server.zone().findUser("ann").rooms
    assert server.login("novice").request("quickJoin", {"game": "duel"})["id"] != room.id
    assert ranked(server, "master").request("quickJoin", {"game": "duel"})["id"] == room.id


def test_the_queue_seats_only_those_who_meet_the_conditions(club):
    server, enter = club
    enter("ann").ask(302, n="Den", g="duel", gpme=RANKED)
    [room] = server.zone().findUser("ann").rooms
    novice = server.login("novice")
    novice.enterQueue("duel")
    server.advance(2)
    assert room.userCount == 1
    novice.request("setUserVariables", {"variables": {"rank": 5}})
    server.advance(2)
    assert room.userCount == 2


@pytest.mark.parametrize("rule", [{"allowCreateRoom": False}, {"forbid": ["createRoom"]}])
def test_a_client_that_may_not_name_a_new_room_cannot_rename_one(start, rule):
    server, enter = start(matchmaking={"games": {"duel": {"allowCreateGame": True}}}, **rule)
    ann = enter("ann")
    ann.ask(302, n="Den", g="duel")
    [room] = server.zone().findUser("ann").rooms
    assert (ann.ask(8, r=room.id, n="Visit my site")["ec"], room.name[:4]) == (28, "duel")


@pytest.mark.parametrize(
    ("matchmaking", "words"),
    [(False, "create rooms."), (True, "create rooms."), ({"games": {"duel": {}}}, "allowCreateGame.")],
)
def test_a_game_that_may_not_be_created_is_refused_with_the_rule_that_applies(start, matchmaking, words):
    _, enter = start(matchmaking=matchmaking, allowCreateRoom=False)
    [(id, answer)] = enter("ann").answers(302, n="Den", g="duel")
    assert (id, answer["ep"][0].endswith(words)) == (6, True)


def test_an_outsider_cannot_tell_an_unlisted_room_from_none(club):
    server, enter = club
    ann, bob = enter("ann"), enter("bob")
    ann.ask(302, n="Secret", gip=False)
    [room] = server.zone().findUser("ann").rooms
    assert "Secret" not in str(bob.heard())

    def answers(id):
        requests = [(4, {"i": id}), (28, {"e": []}), (303, {"rl": [id]}), (304, {"in": ["ann"]}), (13, {"c": "x"})]
        requests += [
            (8, {"n": "x"}),
            (9, {}),
            (19, {"u": 3}),
            (17, {}),
            (18, {}),
            (14, {}),
            (11, {"vl": [["a", 2, 1]]}),
        ]
        requests += [(7, {"t": 0, "m": "x"}), (7, {"t": 4})]
        return [str(bob.answers(request, r=id, **more)).replace(f"'{id}'", "ID") for request, more in requests]

    assert answers(room.id) == answers(777)


@pytest.fixture
def court(start):
    server, enter = start()
    moderator, ann = enter("mod"), enter("ann")
    server.zone().findUser("mod").role = "moderator"
    return server, moderator, ann


@pytest.mark.parametrize(("delay", "waited"), [(5, 5), (10**6, 30)])
def test_a_kick_holds_at_once_and_its_delay_leaves_time_to_read_the_reason(court, delay, waited):
    server, moderator, ann = court
    moderator.ask(24, u=ann.id, m="Cool off", d=delay)
    assert [(id, each["t"], each["m"], each["sd"][1]) for id, each in ann.heard()] == [(7, 2, "Cool off", "mod")]
    assert server.zone().findUser("ann") is None
    assert ann.answers(1, zn="test", un="again") == []
    server.advance(waited - 0.5)
    assert (ann.heard(), ann.isOpen) == ([], True)
    server.advance(1)
    assert (ann.heard(), ann.isOpen) == ([(1005, {"dr": 1})], False)


def test_a_ban_that_is_refused_says_nothing_to_its_target(court):
    server, moderator, ann = court
    assert moderator.ask(25, u=ann.id, m="Enough", d=5, b=1)["code"] == "notRegistered"
    assert ann.heard() == []
    native = server.login("native")
    server.zone().findUser("native").role = "moderator"
    native.request("kick", {"name": "ann"})
    assert ("Enough" not in str(ann.heard()), ann.isOpen) == (True, False)


def test_a_mute_stops_every_request_that_shows_text_to_others(court):
    server, moderator, ann = court
    ann.ask(6, n="Den", aj=True)
    room, text = server.zone().findRoom("Den").id, {"words": "psst"}
    moderator.ask(4, i=room)
    moderator.ask(300, iu=[ann.id])
    invitation = ann.heard()[-1][1]["ii"]
    native = server.login("native")
    server.zone().findUser("native").role = "moderator"
    native.request("mute", {"name": "ann"})
    for id, parameters in [
        (7, {"t": 0, "m": "psst"}),
        (7, {"t": 1, "m": "psst", "rc": moderator.id}),
        (7, {"t": 5, "m": "psst", "rc": moderator.id}),
        (7, {"t": 4, "p": text}),
        (8, {"r": room, "n": "psst"}),
        (11, {"r": room, "vl": [["words", 4, "psst"]]}),
        (12, {"vl": [["words", 4, "psst"]]}),
        (300, {"iu": [moderator.id], "p": text}),
        (301, {"i": invitation, "r": 1, "p": text}),
        (304, {"r": room, "in": ["native"], "op": text}),
        (6, {"n": "psst"}),
        (302, {"n": "psst"}),
        (31, {"me": [], "gl": ["none"], "rs": {"n": "psst"}}),
    ]:
        assert "muted" in str(ann.answers(id, **parameters)), id
    server.advance(2)
    assert "psst" not in str(moderator.heard())


def test_a_block_stops_messages_and_invitations_without_a_word(start):
    server, enter = start(accounts=True, friends=True)
    ann, bob = enter("ann"), enter("bob")
    bob.ask(200)
    bob.ask(202, bn="ann", bs=True)
    for kind in (1, 5):
        assert ann.ask(7, t=kind, rc=bob.id, m="psst")["m"] == "psst"
    assert ann.answers(300, iu=[bob.id]) == []
    assert "error" not in str(ann.answers(302, n="Den", gip=False, ginp=[bob.id]))
    assert bob.heard() == []
    server.advance(61)
    assert [each["ri"] & 255 for id, each in ann.heard() if id == 301] == [255, 255]


def test_a_quick_join_keeps_apart_people_with_a_block_between_them(start):
    _, enter = start(accounts=True, friends=True)
    ann, bob, cy = map(enter, ("ann", "bob", "cy"))
    bob.ask(200)
    bob.ask(202, bn="ann", bs=True)
    bob.ask(302, n="Den")
    assert ann.ask(303, gl=["default"])["ec"] == 41
    assert [each["r"][1] for id, each in cy.answers(303, gl=["default"]) if id == 4] == ["Den"]
