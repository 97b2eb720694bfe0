import attrs

from reynard import RoomExtension, User, command


@attrs.define
class Bet:
    """Another class of that name."""

    gold: int


class Locked(RoomExtension):
    pass


class Vault(Locked):
    @command
    def steal(self, user: User) -> Bet:
        return Bet(1)
