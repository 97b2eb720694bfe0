"""The protocol of SmartFoxServer 2X clients. docs/smartfox.md describes what is translated."""

from .interpreter import SmartFox2

__all__ = ["SmartFox2"]
