from ..plugins import FeaturePlugin
from .feature import FriendOptions, Friends


def _clusterParts() -> list[type]:
    # Imported late, so that a single server does not load the cluster.
    from .cluster import ClusterFriends

    return [ClusterFriends]


plugin = FeaturePlugin(options=FriendOptions, parts=[Friends], needs=["accounts"], clusterParts=_clusterParts)
