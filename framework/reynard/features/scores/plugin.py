from ..plugins import FeaturePlugin
from .feature import Scores
from .options import ScoreOptions

plugin = FeaturePlugin(options=ScoreOptions, parts=[Scores])
