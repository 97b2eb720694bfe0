"""Every bound that the server enforces. docs/limits.md explains each."""

from typing import Annotated

import attrs
from msgspec import Meta

Count = Annotated[int, Meta(ge=1, le=2**31)]
Seconds = Annotated[float, Meta(gt=0, le=10**8)]
CoreShare = Annotated[float, Meta(gt=0, le=100)]


@attrs.frozen(kw_only=True)
class Limits:
    maxMessageBytes: Count = 64 * 1024
    maxNesting: Annotated[int, Meta(ge=2, le=200)] = 32
    maxMessagesPerSecond: Count = 1000
    maxBytesPerSecond: Count = 256 * 1024
    maxOutputBytes: Count = 2 * 1024 * 1024
    maxResumeBytes: Count = 256 * 1024
    maxPendingRequests: Count = 2000
    maxPendingBytes: Count = 1024 * 1024
    maxQueuedCommands: Count = 2000
    maxPendingRoutes: Count = 1000
    maxConnections: Count = 100_000
    maxPollers: Count = 20_000
    maxBufferedBytes: Annotated[int, Meta(ge=1)] = 192 * 1024 * 1024
    maxWork: CoreShare = 0.1

    maxConnectionsPerAddress: Count = 500
    maxUsersPerAddress: Count = 1000
    maxRoomsPerAddress: Count = 2000
    maxBufferedBytesPerAddress: Annotated[int, Meta(ge=1)] = 32 * 1024 * 1024
    maxWorkPerAddress: CoreShare = 0.4
    maxRoutesPerSecond: Count = 100

    heartbeatInterval: Seconds = 10
    heartbeatTimeout: Seconds = 30
    handshakeTimeout: Seconds = 10
    downloadTimeout: Seconds = 300
    loginTimeout: Seconds = 60
    closeTimeout: Seconds = 5
    handlerTimeout: Seconds = 30
    slowHandlerTime: Seconds = 0.1
    shutdownTimeout: Seconds = 10

    maxNameLength: Annotated[int, Meta(ge=24, le=1000)] = 50
    maxTextLength: Count = 2000
    maxRooms: Count = 100_000
    maxOwnedRooms: Count = 10
    maxJoinedRooms: Count = 32
    maxClientRoomSize: Count = 1000
    emptyRoomGrace: Seconds = 60
    idleRoomTimeout: Seconds = 300
    roomListPage: Count = 50
    maxRoomListPage: Count = 200
    roomListInterval: Seconds = 0.25
    maxWatchedGroups: Count = 32

    maxTimers: Count = 10_000
    maxSpawned: Count = 1000
    maxThreads: Count = 16
    maxStoredBytes: Count = 4 * 1024 * 1024
    maxRecordingBytes: Count = 8 * 1024 * 1024
    maxRecordingsBytes: Annotated[int, Meta(ge=1)] = 256 * 1024 * 1024

    maxHashThreads: Count = 1
    maxQueuedPasswords: Count = 500
    maxFailedLogins: Count = 5
    maxWrongCodes: Count = 10
    """Wrong room codes from one user within `attemptWindow`. An address may send ten times as many."""
    maxRegistrations: Count = 1000
    attemptWindow: Seconds = 300
    maxVariables: Count = 50
    maxVariableBytes: Count = 8192
    maxObjectBytes: Count = 8192
    maxFriends: Count = 200
    maxInvitations: Count = 20
    maxLeaderboardPage: Annotated[int, Meta(ge=1, le=999)] = 100
    maxSanctions: Count = 100_000
    maxAuditEntries: Count = 100_000

    def __attrs_post_init__(self) -> None:
        if self.heartbeatTimeout <= self.heartbeatInterval:
            raise ValueError(f"heartbeatTimeout must be longer than heartbeatInterval ({self.heartbeatInterval:g})")
