from reynard import RoomExtension, User, command


class Scorer(RoomExtension):
    durable = True

    @command
    def settle(self, user: User) -> None:
        pass

    @command
    def submit(self, user: User, key: str, score: int) -> None:
        self.api.scores.submit(key, score, name=key)

    @command
    async def rank(self, user: User, key: str) -> int:
        return (await self.api.scores.rank(key))["rank"]
