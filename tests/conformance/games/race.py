from reynard import RoomExtension, User, command


class Race(RoomExtension):
    @command
    def win(self, user: User) -> None:
        places = {player.key: int(player is not user) for player in self.room.players}
        self.api.ratings.report(self.room.name, places)
        self.api.scores.submit(user, 12.5)
