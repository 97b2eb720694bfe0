from ...core.requests import Request


class GetParty(Request):
    pass


class InviteToParty(Request):
    name: str


class AnswerPartyInvitation(Request):
    id: str
    accept: bool


class LeaveParty(Request):
    pass


class KickFromParty(Request):
    name: str
