"""Every bound that the server enforces."""

from typing import Annotated

import attrs
from msgspec import Meta

Count = Annotated[int, Meta(ge=1, le=2**31)]
Seconds = Annotated[float, Meta(gt=0, le=10**8)]
CoreShare = Annotated[float, Meta(gt=0, le=100)]


@attrs.frozen(kw_only=True)
class Limits:
    maxMessageBytes: Count = 64 * 1024
    """The size of one message from a client, and of an HTTP request's body. Past it, the connection is closed, with
    code 1009, `tooLarge` or status 413."""
    maxNesting: Annotated[int, Meta(ge=2, le=200)] = 32
    """The depth of arrays and objects in a request. Past it, `badRequest`."""
    maxMessagesPerSecond: Count = 1000
    """What one connection may send. Past it, the server stops reading it until the second is over, and nothing is lost.
    A burst also gives way to other clients after about a millisecond."""
    maxBytesPerSecond: Count = 256 * 1024
    """What one connection may send. Past it, the server stops reading it until the second is over.

    Apart from that, it bounds the variables that one client's joins and friend variables send to others, the work of
    its `findRooms`, and its room lists at 16 bytes a room. Past that, `busy`.
    """
    maxOutputBytes: Count = 2 * 1024 * 1024
    """What one client has been sent and has not read, beyond the system's buffers. Past it, the connection is cut, and
    the log says so.

    Also the size of one view, message or answer. Past that, the view or the handler fails.
    """
    maxResumeBytes: Count = 256 * 1024
    """The messages kept for one client until it is known to have them. Past it, a resume gets fresh views in their
    place."""
    maxPendingRequests: Count = 2000
    """One client's requests that wait behind an earlier one of its own. Past it, `busy`."""
    maxPendingBytes: Count = 1024 * 1024
    """The memory of one client's unanswered requests. Past it, `busy`."""
    maxQueuedCommands: Count = 2000
    """Turns that wait in one room. Past it, clients' commands, joins and switches get `busy`. Events and timers are
    never refused."""
    maxPendingRoutes: Count = 1000
    """HTTP requests that a zone's routes have not answered yet. One address may have a quarter. Past it, status 503 or
    429."""
    maxConnections: Count = 100_000
    """Clients' connections, by any transport. Past it, status 503, or over TCP `disconnected` with `serverFull`."""
    maxPollers: Count = 20_000
    """Connections by polling and by SmartFoxServer's tunnel. Past it, status 503."""
    maxBufferedBytes: Annotated[int, Meta(ge=1)] = 192 * 1024 * 1024
    """What the server holds for all clients: unread output, messages kept for a resume, and unanswered requests, which
    may take half.

    Past it, the largest buffer of the address that has most is dropped. That cuts a connection, or turns its next
    resume into a reset. Further requests get `busy`.
    """
    maxWork: CoreShare = 0.1
    """The part of the event loop's time that one connection may cause: its requests, the handlers and store operations
    that they start, and sending the results to everybody. It may use half a second at once. Past it, its requests wait,
    and nothing is lost."""

    maxConnectionsPerAddress: Count = 500
    """Connections from one address. Past it, status 429 or `tooManyConnections`."""
    maxUsersPerAddress: Count = 1000
    """Users who logged in from one address, away ones included. In one zone, an address also has at most half of
    `maxUsers`, or 100 if that is more.

    Past it, those who are away and have no seat in a game room are logged out, oldest first. Without any, the login
    gets `tooManyConnections`. A full zone likewise takes a place from an address with more than five users.
    """
    maxRoomsPerAddress: Count = 2000
    """Rooms that exist because of requests from one address, whoever owns them. Past it, `tooManyRooms`."""
    maxBufferedBytesPerAddress: Annotated[int, Meta(ge=1)] = 32 * 1024 * 1024
    """As `maxBufferedBytes`, for one address."""
    maxWorkPerAddress: CoreShare = 0.4
    """As `maxWork`, for one address, with its HTTP requests and its new connections. Past it, they wait in turn with
    other addresses that do. Once it is two seconds behind, new connections get status 429."""
    maxRoutesPerSecond: Count = 100
    """Requests from one address to routes. It may use ten seconds' worth at once. Past it, status 429 with
    `tooManyRequests`."""

    heartbeatInterval: Seconds = 10
    """Seconds between the server's pings."""
    heartbeatTimeout: Seconds = 30
    """Seconds of silence after which the next beat cuts a connection, and its user is away. Longer than
    `heartbeatInterval`."""
    handshakeTimeout: Seconds = 10
    """Seconds for a PROXY header and the TLS handshake, and for a whole HTTP request on a new or an idle connection.
    Past it, the connection is closed."""
    downloadTimeout: Seconds = 300
    """Seconds for sending one HTTP response. Past it, the connection is closed."""
    loginTimeout: Seconds = 60
    """Seconds from connecting, or logging out, to logging in. Past it, the client gets `disconnected` with the code
    `loginTimeout`, and the connection is closed."""
    closeTimeout: Seconds = 5
    """Seconds that a closing connection has to read what is left. Past it, the connection is cut."""
    handlerTimeout: Seconds = 30
    """Seconds for one async handler, timer or hook. Past it, that is cancelled and logged, and its caller gets
    `internalError`. Code that blocks cannot be interrupted."""
    slowHandlerTime: Seconds = 0.1
    """Seconds that a handler may run without an `await` before the log names it."""
    shutdownTimeout: Seconds = 10
    """Seconds for all extensions to stop and be saved. Handlers get half of it. Past it, the log names the late ones,
    and the server exits with status 1."""

    maxNameLength: Annotated[int, Meta(ge=24, le=1000)] = 50
    """Characters in the name of a user, a room, a group or a variable. Past it, `badName`."""
    maxTextLength: Count = 2000
    """Characters in a chat message. Past it, `badRequest`."""
    maxRooms: Count = 100_000
    """Rooms in one zone. Past it, `tooManyRooms`."""
    maxOwnedRooms: Count = 10
    """Rooms that one user owns. Past it, a client's `createRoom` gets `tooManyRooms`. Extensions may go further."""
    maxJoinedRooms: Count = 32
    """Rooms that one user is in. Past it, `tooManyRooms`."""
    maxClientRoomSize: Count = 1000
    """The `maxUsers` and the `maxSpectators` that a client may ask for in `createRoom`. Past it, `badRequest`."""
    emptyRoomGrace: Seconds = 60
    """Seconds after which a room that nobody has entered is destroyed, unless it is `kept`."""
    idleRoomTimeout: Seconds = 300
    """Seconds for which a kept durable room stays in memory while it is empty and has no turns."""
    roomListPage: Count = 50
    """Rooms in a page of the list, when no `limit` is given."""
    maxRoomListPage: Count = 200
    """Rooms in any page of the list, or in one `roomListChanged`. Past it, a page is cut short, and changes are split
    over several events."""
    roomListInterval: Seconds = 0.25
    """Seconds for which changes to the room list are gathered before they go to its watchers."""
    maxWatchedGroups: Count = 32
    """Groups that one user watches. Past it, `badRequest`."""

    maxTimers: Count = 10_000
    """Timers of one extension instance. Past it, `after` and `every` raise RuntimeError."""
    maxSpawned: Count = 1000
    """Unfinished `spawn`s of one extension instance. Past it, the work does not start, and `failed` is called or the
    error is logged."""
    maxThreads: Count = 16
    """Threads for the blocking functions of `io` and `spawn`. Past it, the work waits."""
    maxStoredBytes: Count = 4 * 1024 * 1024
    """The size of one encoded value of `api.store`. Past it, ValueError."""
    maxRecordingBytes: Count = 8 * 1024 * 1024
    """The size at which a recording ends."""
    maxRecordingsBytes: Annotated[int, Meta(ge=1)] = 256 * 1024 * 1024
    """The size of all recordings together. Past it, the longest unchanged are deleted."""

    maxHashThreads: Count = 1
    """Passwords that are hashed at once. Further logins wait, and addresses take turns."""
    maxQueuedPasswords: Count = 500
    """Passwords that wait to be hashed. Past it, the address with the most gets `busy`."""
    maxFailedLogins: Count = 5
    """Failed logins for one name from one address, in `attemptWindow`. One name may have 10 times as many, and one
    address 20 times. Past it, `tooManyAttempts`.

    Wrong passwords for a room count likewise: one address may have 10 times as many for that room, and the room 100
    times.
    """
    maxWrongCodes: Count = 10
    """Wrong room codes from one user, in `attemptWindow`. One address may have 10 times as many. Past it,
    `tooManyAttempts`."""
    maxRegistrations: Count = 1000
    """New accounts from one address, in `attemptWindow`. Past it, `tooManyAttempts`."""
    attemptWindow: Seconds = 300
    """Seconds for which failed logins, wrong codes and registrations are counted, from the first."""
    maxVariables: Count = 50
    """The variables of one user or room, one account's friend variables, and the fields of one profile. Past it,
    `tooLarge`. Extensions may go to twice this."""
    maxVariableBytes: Count = 8192
    """The size of each such set of variables, in JSON or MessagePack, whichever is longer. Past it, `tooLarge`.
    Extensions may go to twice this."""
    maxObjectBytes: Count = 8192
    """The size of one object message, measured as for `maxVariableBytes`. Past it, `tooLarge`."""
    maxFriends: Count = 200
    """The length of each of a user's lists: friends, requests received, and blocked users. Past it, `listFull`. Of the
    blocks that involve a guest, the oldest is dropped instead."""
    maxInvitations: Count = 20
    """Open invitations from one user. Past it, `tooManyInvitations`."""
    maxLeaderboardPage: Annotated[int, Meta(ge=1, le=999)] = 100
    """Entries in a page of a leaderboard or a score board. A longer page is cut short."""
    maxSanctions: Count = 100_000
    """Bans and mutes in one zone. Past it, `listFull`."""
    maxAuditEntries: Count = 100_000
    """Entries in the stored audit log. Past it, the oldest are deleted."""

    def __attrs_post_init__(self) -> None:
        if self.heartbeatTimeout <= self.heartbeatInterval:
            raise ValueError(f"heartbeatTimeout must be longer than heartbeatInterval ({self.heartbeatInterval:g})")
