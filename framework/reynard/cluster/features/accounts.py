from ...core.user import Role, User
from ...features.accounts.feature import Accounts
from ..membership.messenger import EVERYBODY, remote
from .base import SharedFeature


class SharedAccounts(SharedFeature, Accounts):
    async def setRole(self, key: str, role: Role) -> None:
        await super().setRole(key, role)
        self.messenger.tell(EVERYBODY, self.roleChanged, key, role)

    @remote("SharedAccounts.roleChanged")
    def roleChanged(self, key: str, role: Role) -> None:
        self.applyEverywhere(key, role)

    def _applyRole(self, user: User, role: Role) -> None:
        if user.role != role:
            super()._applyRole(user, role)
            self.zone.people.changed(user)

    async def catchUp(self) -> None:
        await self.load()
