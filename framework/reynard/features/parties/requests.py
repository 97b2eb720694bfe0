from ...core.requests import Request


class GetParty(Request):
    """Reads one's party. The answer is the party, or null.

    A party has `id`, `leaderKey`, `members` (the leader first) and `invited`. Each of those people has `key` and
    `name`.
    """


class InviteToParty(Request):
    """Invites a user to one's party, which is made if there is none. The answer is the party.

    Refused with `notLeader`, `noSuchUser`, `alreadyInParty`, `partyFull`, `tooManyInvitations`, `muted` or `flooding`.
    """

    name: str


class AnswerPartyInvitation(Request):
    """Accepts an invitation, which leaves any other party, or declines it. The answer is the new party, or null.

    Refused with `noSuchInvitation`, `partyFull`, or `notAllowed` if there is a block between the user and a member.
    """

    id: str
    accept: bool


class LeaveParty(Request):
    """Leaves one's party, if there is one. The answer is null."""


class KickFromParty(Request):
    """Puts a member out of the party, or takes an invitation back. The answer is null.

    Refused with `notInParty` or `notLeader`.
    """

    name: str
