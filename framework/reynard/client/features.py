"""The client's methods for the requests that a zone's features answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

import msgspec

from reynard.client.fetching import RouteToken
from reynard.client.room import Room
from reynard.client.shapes import (
    FoundRooms,
    FriendList,
    Invitation,
    Leaderboard,
    ListedGame,
    Party,
    QueuePlace,
    RoomInfo,
    Sanction,
    SanctionList,
    ScorePage,
    Standing,
    User,
    UserInfo,
    Variables,
)
from reynard.client.transport import Message

RoomRef = Room | RoomInfo | int | str
Shape = TypeVar("Shape")
Where = Mapping[str, str | float | bool]


def given(**values: object) -> Message:
    return {key: value for key, value in values.items() if value is not None}


def idOrName(room: RoomRef | None) -> int | str | None:
    return room.id if isinstance(room, Room | RoomInfo) else room


class FeatureRequests(ABC):
    @abstractmethod
    async def request(self, op: str, data: object = None) -> Any: ...

    @abstractmethod
    def _roomFor(self, info: Message) -> Room:
        """The `Room` for the answer to a request that joins one."""

    async def _ask(self, op: str, *, room: RoomRef | None = None, **keys: object) -> Any:
        return await self.request(op, given(room=idOrName(room), **keys))

    async def _askFor(self, shape: type[Shape], op: str, **keys: Any) -> Shape:
        return msgspec.convert(await self._ask(op, **keys), shape)

    # Accounts

    async def register(self, zone: str, nick: str, password: str, *, guestToken: str | None = None) -> User:
        """Makes an account, and logs in to it. With a guest's token, it has that guest's key."""
        answer = await self._ask("register", zone=zone, nick=nick, password=password, guestToken=guestToken)
        return msgspec.convert(answer["user"], User)

    async def registerGuest(self, password: str) -> User:
        """Makes an account of the guest who is logged in, under their name. They stay where they are."""
        return msgspec.convert((await self._ask("registerGuest", password=password))["user"], User)

    async def changePassword(self, password: str, newPassword: str) -> str:
        """Revokes every token, and gives a new one."""
        token: str = (await self._ask("changePassword", password=password, newPassword=newPassword))["token"]
        return token

    async def revokeToken(self, *, token: str | None = None) -> None:
        """Without `token`, revokes all of the account's."""
        await self._ask("revokeToken", token=token)

    async def getRouteToken(self) -> RouteToken:
        """For the header `Authorization: Bearer`. It lasts while this session stays on its node."""
        return await self._askFor(RouteToken, "getRouteToken")

    async def finger(self, *, name: str | None = None) -> UserInfo:
        """Looks a user up; by default, oneself."""
        return await self._askFor(UserInfo, "finger", name=name)

    async def setProfile(self, profile: Variables) -> Variables:
        """Sets these fields of the account's profile, where None deletes, and gives the whole profile."""
        fields: Variables = await self._ask("setProfile", profile=dict(profile))
        return fields

    async def setRole(self, name: str, role: str) -> None:
        """Changes an account's role."""
        await self._ask("setRole", name=name, role=role)

    # Variables

    async def setUserVariables(self, variables: Variables) -> None:
        """Sets the user's own variables, where None deletes."""
        await self._ask("setUserVariables", variables=dict(variables))

    async def setRoomVariables(
        self,
        variables: Variables,
        *,
        room: RoomRef | None = None,
        isPrivate: bool = False,
        isPersistent: bool = False,
        keepOwner: bool = False,
    ) -> None:
        """Sets a room's variables, where None deletes."""
        await self._ask(
            "setRoomVariables",
            variables=dict(variables),
            room=room,
            isPrivate=isPrivate,
            isPersistent=isPersistent,
            keepOwner=keepOwner,
        )

    async def objectMessage(
        self, object: object, *, room: RoomRef | None = None, to: Sequence[str | int] | None = None
    ) -> None:
        """Sends any data to members of a room. `to` holds their names or ids, and the default is all the others."""
        # None is an object too.
        await self.request("objectMessage", {"object": object, **given(room=idOrName(room), to=to)})

    async def findRooms(
        self,
        where: Where,
        *,
        group: str | None = None,
        hasSpace: bool = False,
        limit: int | None = None,
        after: int | None = None,
    ) -> FoundRooms:
        """Gives a page of the rooms whose variables have these values."""
        return await self._askFor(
            FoundRooms, "findRooms", where=dict(where), group=group, hasSpace=hasSpace, limit=limit, after=after
        )

    # Friends

    async def getFriends(self) -> FriendList:
        """Gives the friends, the open requests and those who are blocked. Call it again after a `reset`."""
        return await self._askFor(FriendList, "getFriends")

    async def addFriend(self, name: str) -> None:
        """Adds the account, or asks it if the zone needs permission."""
        await self._ask("addFriend", name=name)

    async def answerFriendRequest(self, name: str, accept: bool) -> None:
        """Accepts or declines that account's request."""
        await self._ask("answerFriendRequest", name=name, accept=accept)

    async def removeFriend(self, name: str) -> None:
        """Removes a friend, or withdraws a request."""
        await self._ask("removeFriend", name=name)

    async def locateFriend(self, name: str | int) -> list[int]:
        """The ids of the rooms that a friend is in."""
        return list(await self._ask("locateFriend", name=name))

    async def setBlocked(self, name: str, *, isBlocked: bool = True) -> None:
        """Blocks a user, or unblocks them if `isBlocked` is false."""
        await self._ask("setBlocked", name=name, isBlocked=isBlocked)

    async def setFriendVariables(self, variables: Variables) -> None:
        """Sets the variables that friends see, where None deletes."""
        await self._ask("setFriendVariables", variables=dict(variables))

    # Matchmaking

    async def quickJoin(self, game: str, *, where: Where | None = None, displayName: str | None = None) -> Room:
        """Joins the game's oldest open room, or a new one."""
        return self._roomFor(await self._ask("quickJoin", game=game, where=dict(where or {}), displayName=displayName))

    async def createGame(
        self,
        game: str,
        *,
        isListed: bool = False,
        where: Where | None = None,
        maxPlayers: int | None = None,
        asSpectator: bool = False,
        displayName: str | None = None,
    ) -> Room:
        """Makes a room of that game, and joins it as its owner. Others enter an unlisted one with its `code`."""
        seat: dict[str, Any] = {"maxPlayers": maxPlayers, "asSpectator": asSpectator, "displayName": displayName}
        return self._roomFor(
            await self._ask("createGame", game=game, isListed=isListed, where=dict(where or {}), **seat)
        )

    async def getGames(self, game: str, *, watch: bool | None = None) -> list[ListedGame]:
        """With `watch`, the event `gamesChanged` brings each new list, until this is called with `watch=False`."""
        return msgspec.convert((await self._ask("getGames", game=game, watch=watch))["games"], list[ListedGame])

    async def enterQueue(self, game: str) -> None:
        """Waits for players of a similar rating. The event `queueLeft` tells how the wait has ended."""
        await self._ask("enterQueue", game=game)

    async def getQueue(self) -> QueuePlace | None:
        """Gives the user's place in the queue, or None. Call it again after a `reset`."""
        place = await self._ask("getQueue")
        return None if place is None else msgspec.convert(place, QueuePlace)

    async def leaveQueue(self) -> None:
        """Stops waiting for a game."""
        await self._ask("leaveQueue")

    async def invite(self, name: str, *, room: RoomRef | None = None) -> Invitation:
        """Invites a user to a room. They get the event `invitation`."""
        return await self._askFor(Invitation, "invite", name=name, room=room)

    async def answerInvitation(self, id: int, accept: bool, *, asSpectator: bool = False) -> Room | None:
        """Gives the room that has been joined, or None after declining."""
        info = await self._ask("answerInvitation", id=id, accept=accept, asSpectator=asSpectator)
        return None if info is None else self._roomFor(info)

    async def changeRoom(
        self,
        *,
        room: RoomRef | None = None,
        isLocked: bool | None = None,
        maxUsers: int | None = None,
        maxSpectators: int | None = None,
    ) -> RoomInfo:
        """Locks, unlocks or resizes a room, and gives its description."""
        return await self._askFor(
            RoomInfo, "changeRoom", room=room, isLocked=isLocked, maxUsers=maxUsers, maxSpectators=maxSpectators
        )

    async def kickFromRoom(self, name: str, *, room: RoomRef | None = None) -> None:
        """Puts a user out of a room."""
        await self._ask("kickFromRoom", name=name, room=room)

    # Parties

    async def getParty(self) -> Party | None:
        """Gives the user's party, or None. Call it again after a `reset`."""
        party = await self._ask("getParty")
        return None if party is None else msgspec.convert(party, Party)

    async def inviteToParty(self, name: str) -> Party:
        """Invites a user to the party, and makes one if there is none."""
        return await self._askFor(Party, "inviteToParty", name=name)

    async def answerPartyInvitation(self, id: str, accept: bool) -> Party | None:
        """Gives the party that has been joined, or None after declining."""
        party = await self._ask("answerPartyInvitation", id=id, accept=accept)
        return None if party is None else msgspec.convert(party, Party)

    async def leaveParty(self) -> None:
        """Leaves the user's party."""
        await self._ask("leaveParty")

    async def kickFromParty(self, name: str) -> None:
        """Puts a member out of the party, or takes back an invitation."""
        await self._ask("kickFromParty", name=name)

    # Ratings

    async def getRating(self, *, name: str | None = None, board: str | None = None) -> Standing:
        """Gives a user's rating; by default, one's own."""
        return await self._askFor(Standing, "getRating", name=name, board=board)

    async def getLeaderboard(
        self, *, board: str | None = None, limit: int | None = None, after: str | None = None, watch: bool | None = None
    ) -> Leaderboard:
        """Gives a page of the best ratings. `watch` asks for one `leaderboardChanged`, when the board next changes."""
        return await self._askFor(Leaderboard, "getLeaderboard", board=board, limit=limit, after=after, watch=watch)

    # Scores

    async def getScores(
        self,
        *,
        board: str | None = None,
        select: Literal["top", "around", "friends"] | None = None,
        limit: int | None = None,
        offset: int | None = None,
        ago: int | None = None,
        watch: bool | None = None,
    ) -> ScorePage:
        """Gives a page of a score board. `watch` asks for one `scoresChanged`, when the board next changes."""
        return await self._askFor(
            ScorePage, "getScores", board=board, select=select, limit=limit, offset=offset, ago=ago, watch=watch
        )

    # Moderation

    async def kick(self, name: str, *, reason: str = "") -> None:
        """Disconnects the user."""
        await self._ask("kick", name=name, reason=reason)

    async def ban(
        self, name: str, *, reason: str = "", seconds: float | None = None, byAddress: bool = False
    ) -> Sanction:
        """Keeps a user out for `seconds`, or for ever."""
        return await self._askFor(Sanction, "ban", name=name, reason=reason, seconds=seconds, byAddress=byAddress)

    async def mute(
        self, name: str, *, reason: str = "", seconds: float | None = None, byAddress: bool = False
    ) -> Sanction:
        """Keeps a user from chatting for `seconds`, or for ever."""
        return await self._askFor(Sanction, "mute", name=name, reason=reason, seconds=seconds, byAddress=byAddress)

    async def getSanctions(self, *, after: str | None = None) -> SanctionList:
        """Gives a page of the bans and mutes."""
        return await self._askFor(SanctionList, "getSanctions", after=after)

    async def liftSanction(self, id: str) -> None:
        """Ends a ban or a mute."""
        await self._ask("liftSanction", id=id)

    async def announce(
        self, text: str, *, name: str | None = None, room: RoomRef | None = None, everywhere: bool = False
    ) -> None:
        """To the zone, or with one of the keywords to a user, a room or every zone."""
        await self._ask("announce", text=text, name=name, room=room, everywhere=everywhere)
