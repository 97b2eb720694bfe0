"""Joins a wire protocol that keeps no state to a transport's framing."""

from zope.interface.verify import verifyObject

from ..core.messages.notices import Format, Notice
from ..interfaces import IWireProtocol


class WireFormat:
    def __init__(self, wire: IWireProtocol) -> None:
        verifyObject(IWireProtocol, wire)
        self.decode, self._encode, self._isText = wire.decode, wire.encode, wire.isText
        self.decodeInput = wire.decodeInput
        self.format: Format = self.frame
        """One object for all connections, which share the bytes that it makes of a notice."""

    def frame(self, notice: Notice) -> bytes:
        raise NotImplementedError
