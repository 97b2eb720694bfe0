"""Importing a module registers its targets."""

from ..target import TARGETS
from . import admin, conversations, files, games, messages, patches, realtime, streams, texts, urls, web

__all__ = [
    "TARGETS",
    "admin",
    "conversations",
    "files",
    "games",
    "messages",
    "patches",
    "realtime",
    "streams",
    "texts",
    "urls",
    "web",
]
