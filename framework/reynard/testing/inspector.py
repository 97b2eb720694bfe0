"""Fails a test whose extension keeps something that would not survive a reload, or changes state and then refuses."""

from typing import Any

from ..core.data.differences import firstDifference
from ..core.data.parts import partsOf
from ..core.refusal import Refusal
from ..durability.statecodec import tryPack
from ..extension.errors import ExtensionError
from ..runtime.inputs import LoadedExtension
from ..runtime.services import Inspector


class StrictInspector(Inspector):
    """What it remembers of a room is kept on the room's runner, so that it goes when the room does."""

    watchesTurns = True

    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self.digest = 0
        """A hash of the state after each handler so far."""

    def handlerFailed(self, error: BaseException) -> None:
        self.errors.append(error)

    def turnBegan(self, runner: LoadedExtension) -> None:
        vars(runner)["stateBefore"] = None if runner.spec.durable else tryPack(runner.extension.state)

    def turnRefused(self, runner: LoadedExtension, name: str, refusal: Refusal) -> None:
        self._checkUnchanged(runner, vars(runner)["stateBefore"], name, refusal, "Only a durable room undoes that")

    def inputBegan(self, runner: LoadedExtension) -> None:
        vars(runner)["stateBeforeInput"] = tryPack(runner.extension.state)

    def inputRefused(self, runner: LoadedExtension, name: str, refusal: Refusal) -> None:
        self._checkUnchanged(runner, vars(runner)["stateBeforeInput"], name, refusal, "That is not undone")

    def _checkUnchanged(
        self, runner: LoadedExtension, before: bytes | None, name: str, refusal: Refusal, why: str
    ) -> None:
        state = runner.extension.state
        if refusal.code != "internalError" and before is not None and tryPack(state) != before:
            path = _firstChange(runner.spec.codec.unpack(before), state)
            complaint = f"{name} changed {path} and then raised {refusal.code}"
            self.errors.append(AssertionError(f"{complaint}. {why}, so check first and change afterwards"))

    def handlerReturned(self, runner: LoadedExtension, name: str) -> None:
        extension = runner.extension
        try:
            self.digest = hash((self.digest, runner.spec.codec.pack(extension.state)[0]))
        except ExtensionError as error:
            raise TypeError(f"After {name}, {error}") from None
        if runner.room is None or name == "stop":
            return
        attributes: dict[str, Any] = {key: value for key, value in vars(extension).items() if key != "state"}
        before, vars(runner)["attributes"] = vars(runner).get("attributes", attributes), attributes
        for key, value in attributes.items():
            if name != "start" and (key not in before or before[key] is not value):
                raise TypeError(f"{name} set self.{key}. Keep game data in self.state, and open resources in start")


def _firstChange(before: Any, after: Any) -> str:
    changed = (name for name, part in partsOf(before) if firstDifference(part, getattr(after, name, None)))
    return next((f"self.state.{name}" for name in changed), "self.state")
