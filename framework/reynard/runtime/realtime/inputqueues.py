"""The inputs that wait for a room's next ticks. However fast a user sends, they get one applied for each tick."""

import math

from ...core.model import User
from ..inputs import CommandInput

# In seconds.
_CATCH_UP, _LONGEST_WAIT, _LONGEST_BACKLOG = 0.25, 0.5, 1


class _Waiting:
    """One user's inputs."""

    __slots__ = ("credit", "inputs", "ticksBehind")

    def __init__(self) -> None:
        self.inputs: list[CommandInput] = []
        self.credit = 0
        """Recent ticks that have had no input of theirs."""
        self.ticksBehind = 0


class InputQueues:
    def __init__(self, rate: float) -> None:
        self._byUser: dict[User, _Waiting] = {}
        self._most, self._mostCredit = math.ceil(_LONGEST_WAIT * rate), math.ceil(_CATCH_UP * rate)
        self._mostBehind = _LONGEST_BACKLOG * rate

    def add(self, command: CommandInput) -> None:
        if (waiting := self._byUser.get(command.user)) is None:
            waiting = self._byUser[command.user] = _Waiting()
        waiting.inputs.append(command)
        if len(waiting.inputs) > self._most:
            del waiting.inputs[0]

    def expect(self, user: User) -> None:
        """From now on the user earns credit, so that first inputs which come in a bunch leave no backlog."""
        self._byUser[user] = _Waiting()

    def forget(self, user: User) -> None:
        self._byUser.pop(user, None)

    def take(self) -> list[CommandInput]:
        """Those for one tick. Nobody has ever had more applied than there have been ticks."""
        taken = []
        for waiting in self._byUser.values():
            if not (inputs := waiting.inputs):
                waiting.credit += waiting.credit < self._mostCredit
                continue
            taken.append(inputs.pop(0))
            if inputs and waiting.credit:
                waiting.credit -= 1
                taken.append(inputs.pop(0))
            waiting.ticksBehind = waiting.ticksBehind + 1 if inputs else 0
            if waiting.ticksBehind > self._mostBehind:
                # One that is sent for each one that is taken would otherwise be late for good.
                waiting.ticksBehind = 0
                del inputs[:-1]
        return taken
