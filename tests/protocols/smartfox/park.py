"""The game of the SmartFoxServer tests."""

from typing import Any

import attrs

from reynard import LoginRequest, Refusal, RoomExtension, User, ZoneExtension, command, event


class Keeper(ZoneExtension):
    """Makes an account of each name that begins with a capital, and a moderator of Mod."""

    @event
    async def loginRequest(self, request: LoginRequest) -> None:
        if request.nick == "Secret" and not request.checkPassword("sesame"):
            raise Refusal("wrongPassword", "Say the word.")
        isVouched = request.nick[:1].isupper() and request.nick != "Argon"
        user = await self.api.loginUser(request.session, request.nick, externalId=request.nick if isVouched else None)
        if request.nick == "Mod":
            await self.api.accounts.setRole(user.key, "moderator")
        if request.params:
            self.api.sendResponse("params", request.params, user)
        if request.nick == "doomed":
            self.api.joinRoom(user, self.zone.findRoom("Hall"))
            raise Refusal("changedMyMind", "No, after all.")

    @command
    def echo(self, user: User, value: Any = None) -> Any:
        return value

    @command
    def add(self, user: User, x: int, y: int) -> dict[str, int]:
        return {"sum": x + y}

    @command
    def shout(self, user: User, name: str, data: Any) -> None:
        self.api.broadcast(name, data, self.zone)

    @command
    def sneak(self, user: User, room: str) -> None:
        self.api.joinRoom(user, self.zone.findRoom(room), notify=False)

    @command
    def build(self, user: User, count: int) -> None:
        for number in range(count):
            self.api.createRoom(f"{number} {'日' * 40}")

    @command
    def raze(self, user: User, room: str) -> None:
        self.api.destroyRoom(self.zone.findRoom(room))

    @command
    def dress(self, user: User, hat: str) -> None:
        self.api.setUserVariables(user, {"hat": hat})

    @command
    def scribble(self, user: User) -> bool:
        self.api.setUserVariables(user, {"notes": {"日" * 100: 1}})
        return True

    @command
    def expel(self, user: User) -> None:
        self.api.disconnectUser(user, message="Off you go.")

    @command
    def cmd(self, user: User) -> None:
        pass


@attrs.define
class Score:
    points: int = 0


class Duel(RoomExtension[Score]):
    @command
    def score(self, user: User) -> None:
        self.state.points += 1

    def view(self, user: User) -> Score:
        return self.state
