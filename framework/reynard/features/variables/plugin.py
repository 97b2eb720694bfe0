from ..plugins import FeaturePlugin
from .feature import VariableOptions, Variables


def _clusterParts() -> list[type]:
    # Imported late, so that a single server does not load the cluster.
    from .cluster import ClusterVariables

    return [ClusterVariables]


plugin = FeaturePlugin(options=VariableOptions, parts=[Variables], clusterParts=_clusterParts)
