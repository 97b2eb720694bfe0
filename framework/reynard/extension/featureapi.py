"""The parts of `self.api` that a zone's features provide. All that they answer passes the observer, for replay."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core.chat import checkText
from ..core.data.values import plain
from ..core.refusal import Refusal
from ..core.room import Room
from ..core.user import Role, User, deliver
from ..core.zone import Zone
from ..durability.pendingratings import PendingRating
from ..durability.turnwrites import TurnWrites
from ..features.accounts.repository import Account
from ..features.friends.feature import Person
from ..features.moderation.enforcer import Target
from ..features.moderation.feature import announcement
from ..features.moderation.sanctions import Kind
from ..features.ratings.feature import checkedMatch
from .errors import HANDLER_FAILURES
from .result import Answer

if TYPE_CHECKING:
    from ..runtime.runner import ExtensionRunner


class _Part:
    def __init__(self, runner: "ExtensionRunner", part: str) -> None:
        self._runner = runner
        self._part = part
        self._features = runner.zone.features
        self._feature = self._features.need(part)

    def _ask(self, name: str, work: Callable[..., Awaitable[Any]], *args: Any) -> Awaitable[Any]:
        """Starts at once, so that a plain `def` handler can use it without waiting for the result."""
        label = f"{self._part}.{name}"
        result: Awaitable[Any] = self._runner.askOutside((label, *args), partial(self._begin, label, work, args, None))
        return result

    def _repeatable(
        self, name: str, work: Callable[..., Awaitable[Any]], *args: Any, turnWrites: TurnWrites | None = None
    ) -> Awaitable[Any]:
        """Like `_ask`, for work that changes nothing, or nothing but `turnWrites`."""
        label = f"{self._part}.{name}"
        begin = partial(self._begin, label, work, args, turnWrites)
        result: Awaitable[Any] = self._runner.observer.outcome((label, *args), begin)
        return result

    def _begin(
        self, label: str, work: Callable[..., Awaitable[Any]], args: Any, turnWrites: TurnWrites | None
    ) -> Answer:
        runner = self._runner

        def unheard(refusal: Refusal) -> None:
            # A guest has no profile, and that is no reason to undo a turn.
            runner.unheardWrite(
                label, turnWrites if refusal.code in ("storeUnavailable", "conflict") else None, refusal
            )

        async def run() -> None:
            try:
                answer.settle(await work(*args), None)
            except HANDLER_FAILURES as error:
                if isinstance(error, asyncio.CancelledError) and (
                    runner.runtime.isStopping or turnWrites is not runner.turnWrites
                ):
                    answer.cancel()
                else:
                    answer.settle(None, runner.refusalFor(label, error))

        answer = Answer(runner.runtime.loop, unheard)
        task = runner.runtime.startTask(run())
        if turnWrites is not None:
            turnWrites.track(task)
        return answer

    async def _account(self, key: str) -> Account:
        account: Account | None = await self._features.need("accounts").repository.byKey(key)
        if account is None:
            raise Refusal("noSuchUser", "There is no such account.")
        return account


class AccountsApi(_Part):
    def find(self, name: str) -> Awaitable[dict[str, Any] | None]:
        async def find(name: str) -> dict[str, Any] | None:
            account = await self._feature.find(name)
            return account and {"key": account.key, "name": account.name, "role": account.role}

        return self._repeatable("find", find, name)

    def setRole(self, key: str, role: Role) -> Awaitable[None]:
        return self._ask("setRole", self._feature.setRole, key, role)

    def getProfile(self, key: str) -> Awaitable[dict[str, Any]]:
        return self._repeatable(
            "getProfile", partial(self._features.need("profiles").read, store=self._runner.store), key
        )

    def setProfile(self, key: str, fields: Mapping[str, Any]) -> Awaitable[dict[str, Any]]:
        return self._writeProfile("setProfile", self._features.need("profiles").update, key, plain(fields))

    def addToProfile(self, key: str, amounts: Mapping[str, float], *, once: str) -> Awaitable[dict[str, Any]]:
        """A second call for the same account with the same `once` adds nothing."""
        if not all(type(amount) in (int, float) for amount in amounts.values()):
            raise TypeError(f"addToProfile adds numbers, not {dict(amounts)!r}")
        return self._writeProfile("addToProfile", self._features.need("profiles").add, key, plain(amounts), once)

    def _writeProfile(self, name: str, work: Callable[..., Awaitable[Any]], *args: Any) -> Awaitable[Any]:
        async def step(turnWrites: TurnWrites) -> bool:
            await work(*args, store=turnWrites)
            return True

        async def write(*args: Any) -> Any:
            fields = await work(*args, store=turnWrites)
            if turnWrites is not None:
                turnWrites.steps.append(step)
            return fields

        turnWrites = self._runner.beginWrite()
        return self._repeatable(name, write, *args, turnWrites=turnWrites)


class FriendsApi(_Part):
    def list(self, key: str) -> Awaitable[dict[str, Any]]:
        return self._repeatable("list", self._feature.describe, key)

    def add(self, key: str, otherKey: str) -> Awaitable[None]:
        return self._ask("add", partial(self._both, self._feature.befriend), key, otherKey)

    def remove(self, key: str, otherKey: str) -> Awaitable[None]:
        part = partial(self._feature.part, bothWays=True)
        return self._ask("remove", partial(self._both, part), key, otherKey)

    async def _both(self, action: Callable[..., Awaitable[None]], *keys: str) -> None:
        await action(*[Person(key, (await self._account(key)).name) for key in keys])

    def hasBlocked(self, user: User, other: User) -> bool:
        return bool(self._feature.hasBlocked(user, other))


class RatingsApi(_Part):
    def report(self, matchId: str, places: Mapping[str, float], board: str = "default") -> None:
        """`places` by user key: the lowest wins, and equal ones draw. A second report of the same id does nothing."""
        self._runner.effect(PendingRating(self._runner, checkedMatch(matchId, places, board)))

    def get(self, key: str, board: str = "default") -> Awaitable[int]:
        async def get(key: str, board: str) -> int:
            rating: float = (await self._feature.standing(key, "", board)).rating
            return round(rating)

        return self._repeatable("get", get, key, board)

    def top(self, board: str = "default", *, limit: int = 20, after: str | None = None) -> Awaitable[dict[str, Any]]:
        return self._repeatable("top", self._feature.leaderboard, board, max(limit, 1), after)


class MatchmakingApi(_Part):
    def quickJoin(self, user: User, game: str, where: Mapping[str, Any] | None = None) -> Room:
        self._runner.act("quickJoin", user.key, game)
        room: Room = self._features.need("quickJoins").seat(user, game, where or {})
        return room

    def enterQueue(self, user: User, game: str, rating: float | None = None) -> Awaitable[None]:
        rating = None if rating is None else float(rating)
        return self._ask("enterQueue", self._feature.enter, user, game, rating)

    def leaveQueue(self, user: User) -> None:
        self._feature.leave(user, "left")

    def invite(self, sender: User, recipient: User, room: Room) -> None:
        self._runner.act("invite", sender.key, recipient.key)
        self._features.need("invitations").send(sender, recipient, room)


class ModerationApi(_Part):
    def ban(
        self, name: str | None = None, *, address: str | None = None, reason: str = "", seconds: float | None = None
    ) -> Awaitable[dict[str, Any]]:
        return self._ask("ban", partial(self._impose, "ban"), name, address, reason, seconds)

    def mute(
        self, name: str | None = None, *, address: str | None = None, reason: str = "", seconds: float | None = None
    ) -> Awaitable[dict[str, Any]]:
        return self._ask("mute", partial(self._impose, "mute"), name, address, reason, seconds)

    async def _impose(
        self, kind: Kind, name: str | None, address: str | None, reason: str, seconds: float | None
    ) -> Any:
        if name is None and address is None:
            raise TypeError(f"{kind} needs a name, an address, or both")
        named = Target() if name is None else await self._features.enforcer.targetNamed(name, byAddress=False)
        return await self._features.enforcer.impose(kind, named.at(address), reason, seconds, None)

    def lift(self, id: str) -> Awaitable[None]:
        async def lift(id: str) -> None:
            await self._features.enforcer.lift(id)

        return self._ask("lift", lift, id)

    def list(self, after: str | None = None) -> Awaitable[dict[str, Any]]:
        async def page(after: str | None) -> Any:
            return self._features.enforcer.page(after)

        return self._repeatable("list", page, after)

    def announce(self, text: str, to: User | Room | Zone) -> None:
        notice = announcement(plain(checkText(text, self._feature.world.limits)), None)
        if isinstance(to, User):
            self._runner.effect(deliver, notice, (to,))
        else:
            self._runner.effect(self._runner.zone.announce, notice, to if isinstance(to, Room) else None)

    def screen(self, user: User, value: Any) -> Awaitable[Any]:
        """For what a command shows to others. Refuses as setting a variable to it would, or gives it masked."""

        async def screen(key: str, value: Any) -> Any:
            return self._features.screened(user, value)

        return self._repeatable("screen", screen, user.key, plain(value))

    def mask(self, text: str) -> str:
        return str(self._feature.options.filter.mask(text))
