"""Has a few rooms tick at the same moments.

Work that follows a sleep takes up to twice as long, so it pays to do several rooms' ticks on one waking. All of them
at once would keep everything else waiting.
"""

import attrs

_ROOMS_TOGETHER = 4
# In steps. So that rounding does not put a moment before the one that it is.
_SLACK = 1e-6


@attrs.define(eq=False)
class Phase:
    rate: float
    origin: float
    """A moment at which its rooms have ticked."""
    rooms: int = 0

    def latestStep(self, now: float) -> float:
        return self.origin + int((now - self.origin) * self.rate + _SLACK) / self.rate


class TickPhases:
    def __init__(self) -> None:
        self._phases: list[Phase] = []

    def join(self, rate: float, now: float) -> Phase:
        phase = next((each for each in self._phases if each.rate == rate and each.rooms < _ROOMS_TOGETHER), None)
        if phase is None:
            self._phases.append(phase := Phase(rate, now))
        phase.rooms += 1
        return phase

    def leave(self, phase: Phase) -> None:
        phase.rooms -= 1
        if not phase.rooms:
            self._phases.remove(phase)
