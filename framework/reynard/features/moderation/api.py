"""`self.api.moderation`."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

from ...core.data.values import plain
from ...core.messages.chat import checkText
from ...core.model import Room, User, deliver
from ...core.zone import Zone
from ..api import FeatureApi
from .enforcer import Target
from .feature import Moderation, announcement
from .sanctions import Kind


class ModerationApi(FeatureApi[Moderation]):
    """Bans, mutes, announcements and the word filter. To kick somebody, use `api.disconnectUser`."""

    _part = Moderation

    def ban(
        self, name: str | None = None, *, address: str | None = None, reason: str = "", seconds: float | None = None
    ) -> Awaitable[dict[str, Any]]:
        """Bans an account, an address or both, and disconnects whoever that covers.

        Without `seconds` it lasts for ever. It gives the sanction, as the request `getSanctions` shows it.
        """
        return self._calls.start("moderation.ban", partial(self._impose, "ban"), name, address, reason, seconds)

    def mute(
        self, name: str | None = None, *, address: str | None = None, reason: str = "", seconds: float | None = None
    ) -> Awaitable[dict[str, Any]]:
        """Mutes a user, an address or both, and gives the sanction. Without `seconds` it lasts for ever."""
        return self._calls.start("moderation.mute", partial(self._impose, "mute"), name, address, reason, seconds)

    async def _impose(
        self, kind: Kind, name: str | None, address: str | None, reason: str, seconds: float | None
    ) -> Any:
        if name is None and address is None:
            raise TypeError(f"{kind} needs a name, an address, or both")
        named = Target() if name is None else await self._feature.enforcer.targetNamed(name, byAddress=False)
        return await self._feature.enforcer.impose(kind, named.at(address), reason, seconds, None)

    def lift(self, id: str) -> Awaitable[None]:
        """Ends a ban or a mute, and all others of its kind on that person."""

        async def lift(id: str) -> None:
            await self._feature.enforcer.lift(id)

        return self._calls.start("moderation.lift", lift, id)

    def list(self, after: str | None = None) -> Awaitable[dict[str, Any]]:
        """Gives a page of the bans and mutes in force, as the request `getSanctions` does."""

        async def page(after: str | None) -> Any:
            return self._feature.enforcer.page(after)

        return self._calls.read("moderation.list", page, after)

    def announce(self, text: str, to: User | Room | Zone) -> None:
        """Sends an announcement to a user, a room or `self.zone`."""
        notice = announcement(plain(checkText(text, self._feature.world.limits)), None)
        if isinstance(to, User):
            self._calls.effect(deliver, notice, (to,))
        else:
            self._calls.effect(self._feature.zone.announce, notice, to if isinstance(to, Room) else None)

    def screen(self, user: User, value: Any) -> Awaitable[Any]:
        """Checks text or plain data that a command will show to others, and gives it with forbidden words masked.

        It refuses with `muted` or `badWords` where setting a variable to that value would.
        """

        async def screen(key: str, value: Any) -> Any:
            return self._features.screened(user, value)

        return self._calls.read("moderation.screen", screen, user.key, plain(value))

    def mask(self, text: str) -> str:
        """Gives the text with forbidden words masked."""
        return self._feature.options.filter.mask(text)
