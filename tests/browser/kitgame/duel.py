from reynard import Match, Refusal, RoomExtension, User, ZoneExtension, command


class Duel(RoomExtension):
    match = Match(minPlayers=2, maxPlayers=3, keepSeats=True)

    @command
    def win(self, user: User) -> None:
        self.match.end(winner=self.match.seatOf(user).key)

    @command
    def cheat(self, user: User) -> None:
        raise Refusal("noCheating", "<i>No</i> cheating.")

    def view(self, user: User) -> dict:
        return {"number": self.match.number}


class Hall(ZoneExtension):
    @command
    def host(self, user: User) -> None:
        self.api.joinRoom(user, self.api.createRoom(isListed=False, extension=Duel))
