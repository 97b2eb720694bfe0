"""Bytes to requests, and notices to bytes: a folder for each protocol. A plug-in imports what it needs from here."""

from ..core import requests
from ..core.messages.notices import CoreEvent, ExtensionMessage
from ..interfaces import ClientConnection
from .interpreter import Interpreter
from .plugin import Port, ProtocolContext, ProtocolPlugin, delimitedPort

__all__ = [
    "ClientConnection",
    "CoreEvent",
    "ExtensionMessage",
    "Interpreter",
    "Port",
    "ProtocolContext",
    "ProtocolPlugin",
    "delimitedPort",
    "requests",
]
