"""The features that are running in one zone."""

from collections.abc import Callable, Mapping
from typing import Any, overload

import msgspec

from ..core.data.reader import Reader
from ..core.data.values import isSame
from ..core.events import Event
from ..core.model import User
from ..core.refusal import Refusal
from ..core.requests import Request, UnknownOp, opName
from .feature import Feature, FeatureZone, Part
from .idle import IdleWatch
from .plugins import FeaturePlan, handlersOf, partsOf

_RETRY_SECONDS = 1


class Features:
    """Each part of a feature is an attribute, under its `name`. One that is off is None."""

    def __init__(self, zone: FeatureZone) -> None:
        self._zone = zone
        self._plans: Mapping[str, FeaturePlan] = {}
        self._sections: dict[str, str] = {}
        """The YAML section of each part, running or not."""
        self._running: dict[str, Feature[Any]] = {}
        self._handlers: dict[str, tuple[type[Request], type[Feature[Any]], str]] = {}
        self._readers: dict[str, Reader] = {}
        self.idle = IdleWatch(zone)

    def configure(self, plans: Mapping[str, FeaturePlan]) -> None:
        """A part that stays on keeps what it has in memory, unless a reload has replaced its class."""
        wanted = {part.name: (part, None) for plugin, _ in plans.values() for part in plugin.permanentParts}
        for plugin, options in plans.values():
            if options is not None:
                replacements = plugin.clusterParts() if self._zone.otherNodes.isCluster else ()
                wanted |= {part.name: (part, options) for part in (*plugin.parts, *replacements)}
        for name, feature in list(self._running.items()):
            if name not in wanted or type(feature) is not wanted[name][0]:
                feature.close()
                del self._running[name]
        for name, (kind, options) in wanted.items():
            if name not in self._running:
                self._running[name] = kind(self._zone, options)
                self._zone.otherNodes.serve(self._running[name])
            self._running[name].options = options
        self._sections = {part.name: section for section, plan in plans.items() for part in partsOf(plan.plugin)}
        self._plans, self._readers = plans, {}
        self._handlers = {opName(each[0]): each for plugin, _ in plans.values() for each in handlersOf(plugin)}

    def __getattr__(self, name: str) -> Any:
        if name not in self._sections:
            raise AttributeError(f"No feature has a part called {name!r}")
        return self._running.get(name)

    def get(self, kind: type[Part]) -> Part | None:
        return self._running.get(kind.name)  # type: ignore[return-value]

    @overload
    def need(self, part: type[Part]) -> Part: ...
    @overload
    def need(self, part: str) -> Any: ...
    def need(self, part: Any) -> Any:
        """For an extension, whose author or admin has made a mistake if the feature is off."""
        if (name := part if isinstance(part, str) else part.name) not in self._running:
            section = self._sections.get(name, name)
            raise RuntimeError(f"Add the section `{section}` to the zone {self._zone.name!r} in the YAML")
        return self._running[name]

    def optionsOf(self, section: str) -> Any:
        """None if that feature is off."""
        return self._plans[section].options if section in self._plans else None

    def readRequest(self, unknown: UnknownOp) -> Request | Refusal:
        """Protocols know the requests of installed features, but not those that a `use:` line brings."""
        if (op := unknown.op) not in self._handlers:
            return unknown
        if op not in self._readers:
            self._readers[op] = Reader(self._handlers[op][0])
        try:
            request: Request = self._readers[op].read(unknown.data)
        except msgspec.ValidationError as error:
            return Refusal("badRequest", str(error)[:300])
        except Refusal as refusal:
            return refusal
        return request

    def handlerOf(self, request: Request) -> Callable[..., Any]:
        if (op := opName(type(request))) not in self._handlers:
            raise UnknownOp(op, None)
        _, part, method = self._handlers[op]
        if part.name not in self._running:
            raise Refusal("notAllowed", f"This zone has no {self._sections[part.name]}.")
        handler: Callable[..., Any] = getattr(self._running[part.name], method)
        return handler

    async def load(self) -> None:
        for feature in list(self._running.values()):
            await feature.load()

    async def loadEventually(self) -> None:
        """For a reload, which cannot be refused any more. If the store fails, this goes on in the background."""
        try:
            await self.load()
        except Refusal:
            runtime = self._zone.runtime
            if not runtime.isStopping:
                runtime.world.clock.callLater(_RETRY_SECONDS, lambda: runtime.startTask(self.loadEventually()))

    async def catchUp(self) -> None:
        for feature in list(self._running.values()):
            await feature.catchUp()

    async def neverArrived(self, user: User) -> None:
        for feature in list(self._running.values()):
            await feature.neverArrived(user)

    def close(self) -> None:
        self.idle.close()
        for feature in self._running.values():
            feature.close()

    def hear(self, event: Event) -> None:
        self.idle.handleEvent(event)
        for feature in self._running.values():
            feature.handleEvent(event)

    def checkName(self, name: str) -> None:
        for feature in self._running.values():
            feature.checkName(name)

    def checkSpeech(self, user: User) -> None:
        for feature in self._running.values():
            feature.checkSpeech(user)

    def filtered(self, value: Any) -> Any:
        for feature in self._running.values():
            value = feature.filtered(value)
        return value

    def screened(self, user: User, value: Any) -> Any:
        """Like `filtered`, and refuses what this user may not show, such as any text while muted."""
        for feature in self._running.values():
            feature.checkShown(user, value)
        return self.filtered(value)

    def screenedChanges(self, user: User, changes: Mapping[str, Any], present: Mapping[str, Any]) -> dict[str, Any]:
        """For variables and the like. Deleting one, or sending the value that it has, says nothing."""
        changed = {
            name: value for name, value in changes.items() if value is not None and not isSame(present.get(name), value)
        }
        return {**changes, **self.screened(user, changed)}
