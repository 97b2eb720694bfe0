"""The rules of entering and leaving a zone."""

from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Callable, Iterator, Sized
from functools import partial

import attrs

from .events import Event, LogOut, UserAway, UserBack, UserLost
from .indexes import UserIndex
from .limits.share import Share
from .messages.notices import CoreEvent
from .model import Session, User
from .names import cleanName, nameTaken
from .refusal import Refusal
from .roles import Role
from .rooms import Rooms
from .world import World
from .zone import Zone

REPLACED = "This user has logged in on another connection."
_SMALLEST_PART = 100
# A full zone makes space at the `_LARGEST` addresses with the most users, if they have more than `_CROWD`.
_LARGEST, _CROWD = 10, 5


@attrs.define(eq=False)
class Logins:
    _world: World
    _zone: Zone
    _users: UserIndex
    _rooms: Rooms
    _publish: Callable[[Event], None]
    _uncounted: Sized
    """The users who take no place in a full zone."""
    _guestNumbers: Iterator[int]
    _botNumbers: Iterator[int]
    _shareOf: dict[User, Share] = attrs.Factory(dict)
    _countByShare: Counter[Share] = attrs.Factory(Counter)

    def inventName(self, isBot: bool) -> str:
        names = map("Bot_{}".format, self._botNumbers) if isBot else map("Guest_{}".format, self._guestNumbers)
        return next(name for name in names if self._users.find(name) is None)

    def checkSession(self, session: Session) -> None:
        if session.isClosed:
            raise Refusal("connectionClosed", "The client has disconnected.")
        if session.user is not None:
            raise Refusal("alreadyLoggedIn", "You are logged in already.")

    def checkSpace(self, address: str = "") -> None:
        """To make space, it logs out users of a crowded address who are away and have no seat in a game."""
        shares, limit = self._world.shares, self._world.limits.maxUsersPerAddress
        if not (share := shares.of(address)).isExempt:
            # Half of a zone, unless that would shut out a class or a party that has the zone to itself.
            part = min(self._zone.maxUsers, max(self._zone.maxUsers // 2, _SMALLEST_PART))
            while (isOverHere := self._countByShare[share] >= part) or len(share.users) >= limit:
                if self._logOutOne(share, onlyHere=isOverHere):
                    continue
                if len(share.users) < limit and part == self._zone.maxUsers:
                    break
                message = "There are too many users at your address."
                raise shares.log.refusal(share, "maxUsersPerAddress", "tooManyConnections", message)
        for crowded, count in self._countByShare.most_common(_LARGEST) if self._isFull else ():
            if count > _CROWD and self._logOutOne(crowded, onlyHere=True):
                break
        if self._isFull:
            raise Refusal("zoneFull", "This zone is full.")

    def _logOutOne(self, share: Share, onlyHere: bool) -> bool:
        return any(logOut() for user, logOut in list(share.users.items()) if not onlyHere or user in self._shareOf)

    def _logOutIfIdle(self, user: User) -> bool:
        if isIdle := user.isAway and not any(room.isGame for room in user.rooms):
            self.logout(user)
        return isIdle

    @property
    def _isFull(self) -> bool:
        return self._zone.userCount - len(self._uncounted) >= self._zone.maxUsers

    def login(self, session: Session, name: str, isBot: bool = False, key: str = "", role: Role = "guest") -> User:
        """A blank name gets a guest name. `key` is an account's or a returning guest's, who must not be logged in."""
        self.checkSession(session)
        self.checkSpace(session.address)
        if name.strip():
            name = cleanName(name, self._world.limits.maxNameLength)
            if self._users.find(name) is not None:
                raise nameTaken(name)
        else:
            name = self.inventName(isBot)
        key = key or ("b" if isBot else "g") + urlsafe_b64encode(self._world.entropy(12)).decode()
        user = User(self._world.userIds.take(), name, key, session, isBot, role)
        self.add(user)
        return user

    def add(self, user: User) -> None:
        """Lets in a user whose id, name and key are free."""
        user.session.user = user
        self._users.add(user)
        self._rooms.returnOwned(user)
        if not (share := self._world.shares.of(user.session.address)).isExempt:
            self._shareOf[user], share.users[user] = share, partial(self._logOutIfIdle, user)
            self._countByShare[share] += 1

    def takeOver(self, user: User, session: Session) -> None:
        """Gives the user another session, and ends the one that they had. To others it is a drop and a return."""
        self.checkSession(session)
        old = user.session
        old.sayFarewell("replaced", REPLACED)
        if not old.isAway:
            old.isAway = True
            self.wentAway(user)
        old.close()
        old.user, session.user, user.session = None, user, session
        session.hasInherited = True
        old.onLogout()
        self._users.onChange(user)

    def wentAway(self, user: User) -> None:
        self._rooms.tellOthers(user, "userAway")
        self._publish(UserAway(user, user.rooms))

    def cameBack(self, user: User) -> None:
        self._rooms.tellOthers(user, "userBack")
        self._publish(UserBack(user, user.rooms))

    def disconnect(self, user: User, code: str, message: str) -> None:
        if user.isLoggedIn:
            user.session.dismiss(code, message)
            self.logout(user, isKicked=code in ("kicked", "banned", "flooding"))

    def logout(self, user: User, isKicked: bool = False) -> None:
        if self._users.byKey.get(user.key) is not user:
            return
        rooms, session = user.rooms, user.session
        if session.isAway:
            session.close()
        self._rooms.vacate(user, "lost" if session.isClosed else "loggedOut", isKicked)
        self._users.remove(user)
        if (share := self._shareOf.pop(user, None)) is not None:
            del share.users[user]
            self._countByShare[share] -= 1
            if not self._countByShare[share]:
                del self._countByShare[share]
        user.isLoggedIn = False
        session.user = None
        session.send(CoreEvent("loggedOut", None, None))
        session.onLogout()
        self._publish((UserLost if session.isClosed else LogOut)(user, rooms))
        # Last, so that the extension of a room that now goes has heard all of the above.
        self._rooms.forget(user, rooms)
