"""A steady load."""

import random
from collections.abc import Callable, Iterator
from itertools import count


class Pace:
    """Each action falls due `rate` times a second."""

    def __init__(self, actions: list[Callable[[], None]], rate: float) -> None:
        self._period = 1 / rate
        # Real clients do not keep step with each other. The seed gives every run the same schedule.
        dice, actions = random.Random(0), actions.copy()
        dice.shuffle(actions)
        phases = sorted(dice.uniform(0, self._period) for _ in actions)
        self._round = [(phase - phases[0], action) for phase, action in zip(phases, actions, strict=True)]

    def schedule(self, seconds: float) -> Iterator[tuple[float, Callable[[], None]]]:
        for start in count():
            for phase, action in self._round:
                if (offset := start * self._period + phase) >= seconds:
                    return
                yield offset, action
