"""The server that is soaked."""

from pathlib import Path

import attrs

from reynard.core.limits.options import Limits

from ..pixelboard import pixelConfig
from ..seating import roomOf

SECONDS = 600
ROOM_SIZE = 4
PLANNED = r'\.PlannedError"}$|"hang of Trouble .*ran longer than handlerTimeout'
"""The failures that the log should hold."""

_GAMES = Path(__file__).parents[1] / "games"
_RESUME_GRACE = 30
# A busy machine can hold up a sound client or handler for a second or two.
_SHORTEST_WAIT = 3
_WAITS = ("heartbeatTimeout", "handshakeTimeout", "loginTimeout", "closeTimeout", "handlerTimeout", "emptyRoomGrace")


@attrs.frozen
class Setting:
    """A full soak has the default timeouts. A shorter one has them in proportion, so that it sees them pass too."""

    seconds: float
    duels: list[str] = attrs.Factory(list)

    def _scaled(self, wait: float) -> float:
        return max(_SHORTEST_WAIT, wait * min(1, self.seconds / SECONDS))

    @property
    def limits(self) -> dict[str, float]:
        waits = {name: self._scaled(getattr(Limits(), name)) for name in _WAITS}
        return waits | {"heartbeatInterval": waits["heartbeatTimeout"] / 3}

    @property
    def longestWait(self) -> float:
        return max(self.limits.values())

    @property
    def graces(self) -> float:
        """The longest that the server may keep anything of a client that has gone."""
        return self._scaled(_RESUME_GRACE) + self.limits["emptyRoomGrace"]

    def config(self) -> dict:
        shared = {
            "allowCreateRoom": True,
            **dict.fromkeys(("resumeGrace", "abandonAfter"), self._scaled(_RESUME_GRACE)),
        }
        pixel = pixelConfig(ROOM_SIZE)["zones"]["pixel"] | {
            "roomExtensions": {"board": {"use": "reynard.games.pixel_board:Board"}},
        }
        bench = {
            "extensions": {"probe": {"use": f"{_GAMES / 'probe.py'}:Probe"}},
            "roomExtensions": {
                "duel": roomOf("duel.py:Duel")["extension"],
                "trouble": roomOf("trouble.py:Trouble")["extension"],
            },
            "rooms": {name: roomOf("duel.py:Duel") for name in self.duels},
        }
        zones = {"pixel": pixel | shared, "bench": bench | shared}
        return {"log": {"format": "json"}, "limits": self.limits, "zones": zones}
