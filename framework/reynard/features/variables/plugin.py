from ..plugins import FeaturePlugin
from .feature import VariableOptions, Variables

plugin = FeaturePlugin(options=VariableOptions, parts=[Variables])
