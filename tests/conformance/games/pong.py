from reynard import Packed, RoomExtension, User, command


class Pong(RoomExtension):
    packed = {"ball": Packed(200, a="byte", b="short", c="int", d="float")}

    @command
    def ball(self, user: User, a: int, b: int, c: int, d: float) -> None:
        self.api.broadcast("heard", d)
        self.api.broadcast("ball", {"a": a % 256, "b": b, "c": c, "d": d})
