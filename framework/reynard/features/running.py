"""The features of one zone. One that is off is None, and costs a test for that."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, cast

import attrs

from ..core.data.values import isSame
from ..core.events import Event
from ..core.refusal import Refusal
from ..core.requests import Request
from ..core.user import NO_VARIABLES, User
from .accounts.feature import AccountOptions, Accounts
from .accounts.profiles import Profiles
from .feature import Feature, FeatureZone
from .friends.feature import FriendOptions, Friends
from .idle import IdleWatch
from .matchmaking.invitations import Invitations
from .matchmaking.options import MatchOptions
from .matchmaking.owners import Owners
from .matchmaking.queues import Queues
from .matchmaking.quick import QuickJoins
from .moderation.enforcer import Enforcer
from .moderation.feature import Moderation, ModerationOptions
from .moderation.texts import holdsText
from .ratings.feature import RatingOptions, Ratings
from .variables.feature import VariableOptions, Variables

_RETRY_SECONDS = 1


@attrs.frozen(kw_only=True)
class FeatureOptions:
    accounts: AccountOptions | None = None
    variables: VariableOptions | None = None
    friends: FriendOptions | None = None
    matchmaking: MatchOptions | None = None
    ratings: RatingOptions | None = None
    moderation: ModerationOptions | None = None

    def __attrs_post_init__(self) -> None:
        for name in ("friends", "ratings"):
            if getattr(self, name) is not None and self.accounts is None:
                raise ValueError(f"{name} needs the section `accounts` in the same zone")


# Each attribute of `Features`, with its class and the section that switches it on.
_PARTS: dict[str, tuple[type[Feature[Any]], str]] = {
    "accounts": (Accounts, "accounts"),
    "profiles": (Profiles, "accounts"),
    "variables": (Variables, "variables"),
    "friends": (Friends, "friends"),
    "ratings": (Ratings, "ratings"),
    "moderation": (Moderation, "moderation"),
    "quickJoins": (QuickJoins, "matchmaking"),
    "queues": (Queues, "matchmaking"),
    "invitations": (Invitations, "matchmaking"),
    "owners": (Owners, "matchmaking"),
}
_HANDLERS = {
    vars(function)["answers"]: (part, name)
    for part, (kind, _) in _PARTS.items()
    for name, function in inspect.getmembers(kind, inspect.isfunction)
    if "answers" in vars(function)
}


class Features:
    accounts: Accounts | None = None
    profiles: Profiles | None = None
    variables: Variables | None = None
    friends: Friends | None = None
    ratings: Ratings | None = None
    moderation: Moderation | None = None
    quickJoins: QuickJoins | None = None
    queues: Queues | None = None
    invitations: Invitations | None = None
    owners: Owners | None = None

    def __init__(self, zone: FeatureZone) -> None:
        self._zone = zone
        self._running: list[Feature[Any]] = []
        self.idle = IdleWatch(zone)
        self.enforcer = cast(Enforcer, zone.featureKinds.get("enforcer", Enforcer)(zone, None))

    def configure(self, options: FeatureOptions) -> None:
        """A feature that stays on keeps what it has in memory."""
        self._running = [self.enforcer]
        for part, (kind, section) in _PARTS.items():
            feature, chosen = getattr(self, part), getattr(options, section)
            if chosen is not None:
                feature = feature or self._zone.featureKinds.get(part, kind)(self._zone, chosen)
                feature.options = chosen
                self._running.append(feature)
            elif feature is not None:
                feature.close()
            setattr(self, part, None if chosen is None else feature)

    async def load(self) -> None:
        for feature in self._running:
            await feature.load()

    async def loadEventually(self) -> None:
        """For a reload, which cannot be refused any more. If the store fails, this goes on in the background."""
        try:
            await self.load()
        except Refusal:
            runtime = self._zone.runtime
            if not runtime.isStopping:
                runtime.world.clock.callLater(_RETRY_SECONDS, lambda: runtime.startTask(self.loadEventually()))

    def close(self) -> None:
        self.idle.close()
        for feature in self._running:
            feature.close()

    def hear(self, event: Event) -> None:
        self.idle.hear(event)
        for feature in self._running:
            feature.hear(event)

    def checkSpeech(self, user: User) -> None:
        """For anything by which a user gets another's attention."""
        self.enforcer.checkMuted(user)
        if self.moderation is not None:
            self.moderation.checkRate(user)

    def filtered(self, value: Any) -> Any:
        """A client's text or plain data, as the word filter lets others see it."""
        return value if self.moderation is None else self.moderation.filtered(value)

    def screened(self, user: User, value: Any) -> Any:
        """Like `filtered`, and a muted user may send no text in it."""
        if self.enforcer.muteOf(user) is not None and holdsText(value):
            self.enforcer.checkMuted(user)
        return self.filtered(value)

    def screenedChanges(
        self, user: User, changes: Mapping[str, Any], present: Mapping[str, Any] = NO_VARIABLES
    ) -> dict[str, Any]:
        """For variables and the like. Deleting one, or sending the value that it has, says nothing."""
        if not (self.moderation and self.moderation.options.filter) and self.enforcer.muteOf(user) is None:
            return dict(changes)
        news = {
            name: value for name, value in changes.items() if value is not None and not isSame(present.get(name), value)
        }
        return {**changes, **self.screened(user, news)}

    def handlerOf(self, request: Request) -> Callable[..., Any]:
        part, name = _HANDLERS[type(request)]
        if (feature := getattr(self, part)) is None:
            raise Refusal("notAllowed", f"This zone has no {_PARTS[part][1]}.")
        handler: Callable[..., Any] = getattr(feature, name)
        return handler

    def need(self, part: str) -> Any:
        """For an extension, whose author or admin has made a mistake if the feature is off."""
        if (feature := getattr(self, part)) is None:
            raise RuntimeError(f"Add the section `{_PARTS[part][1]}` to the zone {self._zone.name!r} in the YAML")
        return feature
