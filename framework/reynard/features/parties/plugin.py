from ..plugins import FeaturePlugin
from .feature import Parties, PartyOptions

plugin = FeaturePlugin(options=PartyOptions, parts=[Parties], needs=["matchmaking"])
