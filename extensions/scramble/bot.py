"""The computer opponent."""

from typing import Any

from reynard import Bot

from .strategy import findOpening, findPlay


def chooseMove(view: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """The command and the arguments with which to answer a view, or None if it is not this player's turn."""
    if view["toMove"] != view["you"]:
        return None
    if view["players"][view["you"]]["hasOpened"]:
        table = findPlay(view["hand"], view["table"], isPoolEmpty=view["poolSize"] == 0)
    else:
        table = findOpening(view["hand"], view["table"], view["openingPoints"])
    return ("play", {"turn": view["turn"], "table": table}) if table else ("draw", {"turn": view["turn"]})


class Fox(Bot):
    # Long enough for a person to see their own move land.
    delay = 0.8

    def onView(self, view: dict[str, Any] | None) -> None:
        if view is not None and (move := chooseMove(view)):
            self.call(move[0], **move[1])
