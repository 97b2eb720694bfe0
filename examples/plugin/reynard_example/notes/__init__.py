"""A feature that keeps one private note for each account."""

from collections.abc import Awaitable

import attrs

from reynard import Refusal, User
from reynard.features import Feature, FeatureApi, FeaturePlugin, OptionalSection, Request, answers, keyPart, requireRole


@attrs.frozen
class NoteOptions(OptionalSection):
    maxLength: int = 200


class SetNote(Request):
    text: str


class GetNote(Request):
    pass


class Notes(Feature[NoteOptions]):
    name = "notes"

    async def read(self, key: str) -> str:
        return str(await self.records("notes").get(keyPart(key), ""))

    @answers(GetNote)
    async def getNote(self, user: User, request: GetNote) -> str:
        return await self.read(user.key)

    @answers(SetNote)
    async def setNote(self, user: User, request: SetNote) -> None:
        requireRole(user, "user")
        if len(request.text) > self.options.maxLength:
            raise Refusal("tooLong", f"A note has at most {self.options.maxLength} characters.")
        await self.records("notes").put(keyPart(user.key), request.text)


class NotesApi(FeatureApi[Notes]):
    _part = Notes

    def read(self, key: str) -> Awaitable[str]:
        return self._calls.read("notes.read", self._feature.read, key)


plugin = FeaturePlugin(options=NoteOptions, parts=[Notes], needs=["accounts"])
