"""The features that are running in one zone."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from ..core.data.reader import Reader
from ..core.events import Event
from ..core.refusal import Refusal
from ..core.requests import Request, UnknownOp, opName
from .feature import Feature, FeatureSet, FeatureZone
from .plugins import FeaturePlan, handlersOf, partsOf

_RETRY_SECONDS = 1


class Features(FeatureSet):
    """Starts and stops the parts as the YAML says, and finds the one that answers a request."""

    def __init__(self, zone: FeatureZone) -> None:
        super().__init__(zone.name)
        self._zone = zone
        self._handlers: dict[str, tuple[type[Request], type[Feature[Any]], str]] = {}
        self._readers: dict[str, Reader] = {}

    def configure(self, plans: Mapping[str, FeaturePlan]) -> None:
        """A part that stays on keeps what it has in memory, unless a reload has replaced its class."""
        wanted = {part.name: (part, None) for plugin, _ in plans.values() for part in plugin.permanentParts}
        for plugin, options in plans.values():
            if options is not None:
                wanted |= {part.name: (part, options) for part in plugin.parts}
        for name, feature in list(self._running.items()):
            if name not in wanted or type(feature) is not wanted[name][0]:
                feature.close()
                del self._running[name]
        for name, (kind, options) in wanted.items():
            if name not in self._running:
                self._running[name] = kind(self._zone, options)
                self._zone.otherNodes.serve(self._running[name])
            self._running[name].options = options
        self._blockers = [each for each in self if type(each).hasBlocked is not Feature.hasBlocked]
        self._sections = {part.name: section for section, plan in plans.items() for part in partsOf(plan.plugin)}
        self._readers = {}
        self._handlers = {opName(each[0]): each for plugin, _ in plans.values() for each in handlersOf(plugin)}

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
        for feature in self:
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
        for feature in self._running.values():
            feature.close()

    def handleEvent(self, event: Event) -> None:
        for feature in self._running.values():
            feature.handleEvent(event)
