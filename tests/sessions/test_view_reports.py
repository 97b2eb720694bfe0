import attrs

from reynard import RoomExtension, ZoneExtension, command
from support.checks import oneZone
from support.viewers import Viewer


@attrs.define
class Count:
    ticks: int = 0


class Clock(RoomExtension[Count]):
    tickRate = 10

    def tick(self, dt):
        self.state.ticks += 1

    def view(self, user):
        return self.state


class Desk(ZoneExtension):
    @command
    def wave(self, user):
        pass


def test_the_seen_at_of_a_zones_command_counts_as_a_report_too(reynardServer):
    server = reynardServer(oneZone({"desk": Desk}, rooms={"Room": {"autoJoin": True, "extension": {"use": Clock}}}))
    ann = Viewer(server, "Ann")
    server.advance(0.1)
    ann.report()
    for _ in range(30):
        ann.request("call", cmd="wave", seenAt=ann.time)
        server.advance(0.1)
    assert len(ann.updates) == 31
