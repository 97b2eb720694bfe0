from ..plugins import FeaturePlugin
from .feature import FriendOptions, Friends

plugin = FeaturePlugin(options=FriendOptions, parts=[Friends], needs=["accounts"])
