"""What clients and the queue can ask of a party."""

import secrets
from typing import Annotated, Any

import attrs
from msgspec import Meta

from ...core.limits.options import Seconds
from ...core.messages.descriptions import describeUser
from ...core.model import User
from ...core.names import foldName
from ...core.refusal import Refusal
from ...interfaces import OptionalSection
from ..feature import answers
from ..matchmaking.groups import Search
from ..nodes import remote
from . import requests
from .copies import PartyCopies
from .party import Invited, Party, QueueEntry


@attrs.frozen(kw_only=True)
class PartyOptions(OptionalSection):
    """Parties, whose members queue together and land on one team. Needs `matchmaking`."""

    maxSize: Annotated[int, Meta(ge=2, le=100)] = 8
    """The most members that a party can have."""
    invitationLifetime: Seconds = 60
    """Seconds after which an invitation to a party expires."""


class Parties(PartyCopies[PartyOptions]):
    def membersWith(self, user: User) -> list[str]:
        party = self._parties.get(user.key)
        if party is None:
            return [user.key]
        party.checkLeader(user.key)
        return list(party.members)

    async def beginSearch(self, user: User, game: str, ratings: dict[str, float]) -> None:
        def begin(party: Party) -> None:
            if party.members.keys() != ratings.keys():
                raise Refusal("partyChanged", "Your party has just changed. Try again.")
            party.search = QueueEntry(secrets.token_hex(8), game, ratings)

        await self._change(self._own(user).id, begin)

    def endSearch(self, user: User, search: Search) -> None:
        def end(party: Party) -> None:
            if party.search and party.search.id == search.id:
                party.search = None

        if user.key in self._parties:
            self._attempt(self._change(self._parties[user.key].id, end))

    def _own(self, user: User) -> Party:
        if user.key not in self._parties:
            raise Refusal("notInParty", "You are not in a party.")
        return self._parties[user.key]

    def _checkSpace(self, party: Party) -> None:
        if len(party.members) >= self.options.maxSize:
            raise Refusal("partyFull", f"A party has at most {self.options.maxSize} members.")

    @answers(requests.GetParty)
    def _getParty(self, user: User, request: requests.GetParty) -> dict[str, Any] | None:
        return self._parties[user.key].describe() if user.key in self._parties else None

    @answers(requests.InviteToParty)
    async def _invite(self, user: User, request: requests.InviteToParty) -> dict[str, Any]:
        recipient, now = await self.locateUser(request.name), self.world.clock.now()
        if recipient.isBot or recipient.key == user.key:
            raise Refusal("notAllowed", f"You cannot invite {recipient.name}.")
        self.zone.features.checkSpeech(user)

        def invite(party: Party) -> None:
            if not party.members:
                party.add(user.key, user.name)
            party.checkLeader(user.key)
            if recipient.key in party.members:
                raise Refusal("alreadyInParty", f"{recipient.name} is in your party already.")
            self._checkSpace(party)
            if recipient.key not in party.invited or party.invited[recipient.key].expiresAt <= now:
                if len(party.invited) >= self.world.limits.maxInvitations:
                    raise Refusal("tooManyInvitations", f"You can have at most {len(party.invited)} invitations open.")
                expiresAt = now + self.options.invitationLifetime
                party.invited[recipient.key] = Invited(recipient.name, describeUser(user), expiresAt)

        own = self._parties.get(user.key)
        return (await self._join(user, own.id if own else secrets.token_hex(8), invite)).describe()

    @answers(requests.AnswerPartyInvitation)
    async def _answer(self, user: User, request: requests.AnswerPartyInvitation) -> dict[str, Any] | None:
        id, key, ended = request.id, user.key, Refusal("noSuchInvitation", "That invitation has ended.")
        if (own := self._parties.get(key)) is not None and own.id == id:
            return own.describe()
        if id not in self._invitations.get(key, ()):
            if request.accept:
                raise ended
            return None
        if not request.accept:
            await self._change(id, lambda party: party.invited.pop(key, None))
            return None
        await self._checkBlocks(key, list((await self._read(id)).members))

        def accept(party: Party) -> None:
            invited = party.invited.pop(key, None)
            if invited is None or invited.expiresAt <= self.world.clock.now():
                raise ended
            self._checkSpace(party)
            party.add(key, user.name)

        return (await self._join(user, id, accept)).describe()

    async def _checkBlocks(self, key: str, members: list[str]) -> None:
        """Only a user's own node knows whom they have blocked."""
        nodes, elsewhere = self.zone.otherNodes, await self.zone.remoteUsers.elsewhere(members)
        verdicts = [self.zone.features.hasBlocked(key, member) for member in members]
        for node in {nodes.id, *(each.node for each in elsewhere.values())}:
            verdicts.append(await nodes.ask(node, self._anyBlocks, members, key))
        if any(verdicts):
            raise Refusal("notAllowed", "You cannot join this party.")

    @remote("Parties.anyBlocks")
    def _anyBlocks(self, members: list[str], key: str) -> bool:
        return any(self.zone.features.hasBlocked(member, key) for member in members)

    @answers(requests.LeaveParty)
    async def _leave(self, user: User, request: requests.LeaveParty) -> None:
        if (own := self._parties.get(user.key)) is not None:
            # `_change` tells nobody if the record has expired, or the user is no longer in it.
            self._changed(await self._change(own.id, lambda party: party.remove([user.key])), [user.key])

    @answers(requests.KickFromParty)
    async def _kick(self, user: User, request: requests.KickFromParty) -> None:
        """Also takes back an invitation. Somebody who has gone already is no error, since a double click asks twice."""
        if len(request.name) > 4 * self.world.limits.maxNameLength:
            raise Refusal("noSuchUser", "Nobody of that name is here.")
        name = foldName(request.name)

        def kick(party: Party) -> None:
            party.checkLeader(user.key)
            party.invited = {key: each for key, each in party.invited.items() if foldName(each.name) != name}
            party.remove([key for key, each in party.members.items() if foldName(each) == name])

        await self._change(self._own(user).id, kick)
