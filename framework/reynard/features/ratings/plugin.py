from ..plugins import FeaturePlugin
from .feature import RatingOptions, Ratings

plugin = FeaturePlugin(options=RatingOptions, parts=[Ratings], needs=["accounts"])
