"""The features that reach across nodes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...features.feature import Feature
from ...features.friends.cluster import ClusterFriends
from ...features.matchmaking.clusterinvitations import ClusterInvitations
from ...features.matchmaking.clusterqueues import ClusterQueues
from ...features.matchmaking.clusterquick import ClusterQuickJoins
from ...features.variables.cluster import ClusterVariables
from .accounts import SharedAccounts
from .enforcer import SharedEnforcer
from .moderation import SharedModeration

if TYPE_CHECKING:
    from ..zone import SharedZone

SHARED_FEATURES: Mapping[str, type[Feature[Any]]] = {
    "accounts": SharedAccounts,
    "enforcer": SharedEnforcer,
    "friends": ClusterFriends,
    "invitations": ClusterInvitations,
    "moderation": SharedModeration,
    "queues": ClusterQueues,
    "quickJoins": ClusterQuickJoins,
    "variables": ClusterVariables,
}


async def catchUp(zone: "SharedZone") -> None:
    """Reads from the store and the directory what lost messages would have said."""
    for feature in (zone.features.enforcer, zone.features.accounts, zone.features.friends):
        if isinstance(feature, SharedEnforcer | SharedAccounts | ClusterFriends):
            await feature.catchUp()
