"""Importing a module registers its targets."""

from ..target import TARGETS
from . import conversations, files, games, messages, patches, streams, texts, web

__all__ = ["TARGETS", "conversations", "files", "games", "messages", "patches", "streams", "texts", "web"]
