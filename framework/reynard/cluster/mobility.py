"""Which users can move between nodes, and which of their rooms they can keep."""

from ..core.model import Room, User


def canMove(user: User) -> bool:
    """Bots and SmartFoxServer clients have no ticket."""
    return user.session.ticket is not None


def isOnEveryNode(room: Room) -> bool:
    """Whether every node has its own copy of this room, such as a lobby. A user who moves enters the copy there."""
    return (room.isConfigured or room.isLimbo) and not room.isGame
