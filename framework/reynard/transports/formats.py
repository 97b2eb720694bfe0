"""Joins a wire protocol that keeps no state to a transport's framing."""

from zope.interface.verify import verifyObject

from ..interfaces import IWireProtocol


class WireFormat:
    """A subclass is called with a notice, and gives its framed bytes. All recipients with one format share those."""

    def __init__(self, wire: IWireProtocol) -> None:
        verifyObject(IWireProtocol, wire)
        self.decode, self._encode, self._isText = wire.decode, wire.encode, wire.isText
