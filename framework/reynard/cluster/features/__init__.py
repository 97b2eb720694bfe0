"""The features that reach across nodes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...features.feature import Feature
from .accounts import SharedAccounts
from .enforcer import SharedEnforcer
from .friends import SharedFriends
from .invitations import SharedInvitations
from .moderation import SharedModeration
from .queues import SharedQueues
from .quick import SharedQuickJoins
from .variables import SharedVariables

if TYPE_CHECKING:
    from ..zone import SharedZone

SHARED_FEATURES: Mapping[str, type[Feature[Any]]] = {
    "accounts": SharedAccounts,
    "enforcer": SharedEnforcer,
    "friends": SharedFriends,
    "invitations": SharedInvitations,
    "moderation": SharedModeration,
    "queues": SharedQueues,
    "quickJoins": SharedQuickJoins,
    "variables": SharedVariables,
}


async def catchUp(zone: "SharedZone") -> None:
    """Reads from the store and the directory what lost messages would have said."""
    for feature in (zone.features.enforcer, zone.features.accounts, zone.features.friends):
        if isinstance(feature, SharedEnforcer | SharedAccounts | SharedFriends):
            await feature.catchUp()
