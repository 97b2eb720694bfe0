"""The zone's extension. The features do nearly everything, so it has one rule, one form and the page."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

from reynard import ClientRequest, Refusal, User, ZoneExtension, command, event

# For each request, the key that holds what other people will read.
SHOWN = {
    "setProfile": "profile",
    "setUserVariables": "variables",
    "setRoomVariables": "variables",
    "setFriendVariables": "variables",
}

Short = Annotated[str, Meta(max_length=60)] | None
Long = Annotated[str, Meta(max_length=200)] | None


class Lobby(ZoneExtension):
    """Saves profiles, and applies the word filter to them and to topics and statuses."""

    @command
    async def saveProfile(
        self, user: User, status: Short = None, colour: Short = None, motto: Long = None, email: Long = None
    ) -> None:
        """Saves all four, or refuses and saves none. What is left out is cleared.

        `status` and `colour` become user variables. An account's profile keeps them too, with `motto` and `email`.
        """
        variables, hasAccount = {"status": status, "colour": colour}, user.hasRole("user")
        stored = await self.api.accounts.getProfile(user.key) if hasAccount else {}
        shown, before = {**variables, "motto": motto}, {**user.variables, "motto": stored.get("motto")}
        # Somebody who is muted may still delete a text, or change their email.
        changed = {name: text for name, text in shown.items() if text not in (None, before.get(name))}
        self.checkWords(changed)
        await self.api.moderation.screen(user, changed)
        if hasAccount:
            await self.api.accounts.setProfile(user.key, {"motto": motto, "email": email, "variables": variables})
        self.api.setUserVariables(user, variables)

    @command
    async def getSavedVariables(self, user: User) -> Any:
        """Gives the `status` and `colour` of the account's last `saveProfile`, or null."""
        return (await self.api.accounts.getProfile(user.key)).get("variables")

    @event
    def clientRequest(self, request: ClientRequest) -> None:
        if request.op in SHOWN:
            self.checkWords(request.data[SHOWN[request.op]])

    def checkWords(self, values: Mapping[str, Any]) -> None:
        """Refuses a status or a topic that the word filter would only mask."""
        for value in values.values():
            if isinstance(value, str) and self.api.moderation.mask(value) != value:
                raise Refusal("badWords", "That holds a word that is not allowed here.")
