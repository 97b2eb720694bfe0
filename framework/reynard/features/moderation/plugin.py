from ..plugins import FeaturePlugin
from .enforcer import Enforcer
from .feature import Moderation, ModerationOptions

plugin = FeaturePlugin(options=ModerationOptions, parts=[Moderation], permanentParts=[Enforcer])
