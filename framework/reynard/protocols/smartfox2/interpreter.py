"""Decodes each message of a 2X client, and passes it to its action."""

from ...core.refusal import Refusal
from . import packets, shapes, values
from .actions import ACTIONS
from .client import Client
from .events import EVENTS
from .shapes import Id

# The packet's own objects, around what a game sends.
_ENVELOPE_LEVELS = 2


class SmartFox2(Client):
    events = EVENTS

    def translate(self, message: bytes) -> None:
        limits, id = self.connection.world.limits, -1
        try:
            if packets.isCompressed(message):
                # Inflating may do all that work and then fail.
                self.size = limits.maxMessageBytes
            payload = packets.unpack(message, limits.maxMessageBytes)
            self.size = max(len(message), len(payload))
            match values.decode(payload, limits.maxNesting + _ENVELOPE_LEVELS):
                case {"a": int(id), "p": dict(parameters)} if 0 <= id < Id.userEntered:
                    if id not in ACTIONS:
                        raise Refusal("badRequest", f"This server does not support the request {id}.")
                    ACTIONS[id](self, parameters)
                case _:
                    raise Refusal("badRequest", "A packet holds an object with a request id in a, and an object in p.")
        except Refusal as refusal:
            self._refuse(id, refusal)

    def _refuse(self, id: int, refusal: Refusal) -> None:
        if id in shapes.ERROR_IDS:
            self.refusing(shapes.ERROR_IDS[id])(refusal)
        else:
            self.sendError("" if id < 0 else str(id), refusal)
