"""Every node holds every ban and mute."""

from ...core import events
from ...features.moderation.enforcer import Enforcer
from ...features.moderation.sanctions import Sanction
from ..membership.messenger import EVERYBODY, remote
from .base import SharedFeature


class SharedEnforcer(SharedFeature, Enforcer):
    def _imposed(self, sanction: Sanction) -> None:
        super()._imposed(sanction)
        self.messenger.tell(EVERYBODY, self.imposedElsewhere, sanction)

    @remote("SharedEnforcer.imposedElsewhere")
    def imposedElsewhere(self, sanction: Sanction) -> None:
        self.sanctions.remember(sanction)
        super()._imposed(sanction)

    async def _remove(self, sanction: Sanction) -> None:
        await super()._remove(sanction)
        self.messenger.tell(EVERYBODY, self.liftedElsewhere, sanction.id)

    @remote("SharedEnforcer.liftedElsewhere")
    def liftedElsewhere(self, id: str) -> None:
        if id in self.sanctions.byId:
            self.sanctions.forget(self.sanctions.byId[id])

    def hear(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut) and event.user not in self.zone.departures:
            self.forgetGuest(event.user.key)

    def forgetGuest(self, key: str) -> None:
        for sanction in self.sanctions.guestLeft(key):
            self.messenger.tell(EVERYBODY, self.liftedElsewhere, sanction.id)

    async def catchUp(self) -> None:
        await self.sanctions.load()
        self._expelBanned()
