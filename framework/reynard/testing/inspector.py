"""Holds extensions to the rule that a room is data."""

from typing import Any
from weakref import WeakKeyDictionary

from ..hosting.host import Host
from ..hosting.runtime import Inspector


class StrictInspector(Inspector):
    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self._attributes: WeakKeyDictionary[Host, dict[str, Any]] = WeakKeyDictionary()

    def handlerFailed(self, error: BaseException) -> None:
        self.errors.append(error)

    def handlerReturned(self, host: Host, name: str) -> None:
        extension = host.extension
        host.spec.codec.encodeChecked(extension.state, f"After {name}, the state")
        if host.room is None or name == "stop":
            return
        attributes = {key: value for key, value in vars(extension).items() if key != "state"}
        before, self._attributes[host] = self._attributes.get(host, attributes), attributes
        for key, value in attributes.items():
            if name != "start" and (key not in before or before[key] is not value):
                raise TypeError(f"{name} set self.{key}. Keep game data in self.state, and open resources in start")
