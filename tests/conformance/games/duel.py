from reynard import Match, RoomExtension, User, command


class Duel(RoomExtension):
    match = Match(minPlayers=2, maxPlayers=2, start="ready", maxSpectators=1)

    @command
    def win(self, user: User) -> None:
        self.match.end(winner=user.key)
