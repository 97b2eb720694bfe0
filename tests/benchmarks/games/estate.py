"""Makes many empty rooms."""

from reynard import User, ZoneExtension, command


class Estate(ZoneExtension):
    @command
    def build(self, user: User, count: int) -> list[int]:
        first = self.zone.roomCount
        return [self.api.createRoom(f"Room {first + number}", maxUsers=4).id for number in range(count)]
