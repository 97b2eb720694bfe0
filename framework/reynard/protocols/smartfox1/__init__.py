"""The protocol of SmartFoxServer 1.x clients. docs/smartfox.md describes what is translated."""

from .interpreter import SmartFox1
from .shapes import policy

__all__ = ["SmartFox1", "policy"]
