import attrs

from reynard import RoomExtension, User, command

from .rules import STEP

BONUS = 0


@attrs.define
class Count:
    total: int = 0


@attrs.frozen
class Settings:
    factor: int = 1


class Tally(RoomExtension[Count]):
    settings: Settings

    @property
    def worth(self) -> int:
        return STEP * self.settings.factor + BONUS

    @command
    def add(self, user: User) -> int:
        self.state.total += self.worth
        return self.state.total

    def view(self, user: User) -> dict[str, int]:
        return {"total": self.state.total, "worth": self.worth}
