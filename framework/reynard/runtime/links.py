"""All that a zone asks about what lies beyond this server. A cluster passes in other implementations."""

from collections.abc import Callable

import attrs

from ..core.listing import RemoteListing
from ..durability.repository import RoomWriter
from ..features.login import NameClaims
from ..features.nodes import Moves, OtherNodes, RemoteRooms, RemoteUsers
from .roomrunner import RoomRunner


@attrs.frozen
class ZoneLinks:
    """The defaults are a single server's."""

    otherNodes: OtherNodes = attrs.Factory(OtherNodes)
    users: RemoteUsers = attrs.Factory(RemoteUsers)
    rooms: RemoteRooms = attrs.Factory(RemoteRooms)
    listing: RemoteListing = attrs.Factory(RemoteListing)
    moves: Moves = attrs.Factory(Moves)
    names: NameClaims = attrs.Factory(NameClaims)
    writer: RoomWriter = attrs.Factory(RoomWriter)
    onRoomLost: Callable[[RoomRunner], None] = lambda runner: None
