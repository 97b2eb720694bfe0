from reynard import Match, RoomExtension


class Doubles(RoomExtension):
    match = Match(minPlayers=4, teams=2, start="full")
