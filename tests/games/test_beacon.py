import math
from itertools import pairwise

from reynard.games.beacon import Beacon


def test_the_marker_moves_smoothly_ten_times_a_second(reynardServer):
    server = reynardServer(Beacon)
    watcher = server.join()
    server.advance(12.05)
    points = [(each["x"], each["y"]) for each in watcher.messages("position")]
    assert len(points) == 120
    assert all(0 < math.dist(*step) < 0.1 for step in pairwise(points))
    assert all(0 <= value <= 1 for point in points for value in point)


def test_watchers_are_told_of_each_other_by_id_and_never_by_address(reynardServer):
    server = reynardServer(Beacon)
    first, second = server.join(), server.connect("192.0.2.1")
    second.login()
    second.joinMe()
    second.close()
    assert first.messages("joined") == first.messages("left") == [{"id": second.user["id"]}]
    assert "192.0.2" not in str(first.frames)


def test_an_empty_room_rests_and_a_reload_changes_the_rate(reynardServer):
    server = reynardServer(Beacon)
    server.join().close()
    assert server.extension().state.timer is None
    watcher = server.join()
    for _ in range(2):
        server.reload(settings={"rate": 4})
    server.advance(1.1)
    assert (len(watcher.messages("position")), watcher.messages("course")[-1]["rate"]) == (4, 4)


def test_a_watcher_who_has_lost_messages_is_told_the_course_again(reynardServer):
    room = {"autoJoin": True, "extension": {"use": Beacon, "settings": {"rate": 100}}}
    server = reynardServer({"limits": {"maxResumeBytes": 1024}, "zones": {"sky": {"rooms": {"Sky": room}}}})
    watcher = server.join()
    watcher.drop()
    server.advance(20)
    watcher.clear()
    assert watcher.resume()["reset"]
    server.advance(0)
    assert [course["rate"] for course in watcher.messages("course")] == [100]
