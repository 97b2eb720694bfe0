"""The player in a seat that no person has."""

from typing import Any

from reynard import Bot, Refusal

from .strategy import chooseMove


class StandIn(Bot):
    # Shorter than any claim window.
    delay = 0.7

    async def onView(self, view: dict[str, Any] | None) -> None:
        if view is None or (move := chooseMove(view)) is None:
            return
        try:
            await self.call("move", step=view["step"], kind=move.kind, tile=move.tile)
        except Refusal as refusal:
            # A window can close, or a person take the seat, while the move is on its way.
            if refusal.code not in ("tooLate", "notYourTurn", "notSeated", "notInRoom"):
                raise
