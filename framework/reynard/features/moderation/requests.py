from ...core.requests import Request, RoomRef


class Kick(Request):
    name: str
    reason: str = ""


class SanctionRequest(Request):
    name: str
    reason: str = ""
    seconds: float | None = None
    byAddress: bool = False


class Ban(SanctionRequest):
    pass


class Mute(SanctionRequest):
    pass


class GetSanctions(Request):
    after: str | None = None


class LiftSanction(Request):
    id: str


class Announce(Request):
    text: str
    name: str | int | None = None
    room: RoomRef | None = None
    everywhere: bool = False
