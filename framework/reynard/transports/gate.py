"""What every socket goes through before its protocol begins: the count, a PROXY header, and the TLS handshake."""

import asyncio
import random
import ssl
from collections.abc import Callable
from typing import Any

from twisted.internet import protocol
from twisted.internet.interfaces import IProtocolNegotiationFactory
from twisted.python.failure import Failure
from zope.interface import implementer

from ..core.limits.addresses import networkOf
from .connection import ConnectionManager
from .latency import DelayedTransport, Latency
from .proxies import addressOf, readdress, readProxyHeader
from .tls import TlsTransport


@implementer(IProtocolNegotiationFactory)
class ConnectionGate(protocol.ServerFactory):
    noisy = False

    def __init__(
        self,
        name: str,
        makeProtocol: Callable[[], Any],
        manager: ConnectionManager,
        certificate: Callable[[], ssl.SSLContext | None],
        latency: Latency | None = None,
    ) -> None:
        """The rules and the certificate are looked up for each socket, so that a reload changes them."""
        self.name = name
        self.makeProtocol = makeProtocol
        self.manager = manager
        self.certificate = certificate
        self.latency = latency
        self.chance = random.Random()

    def acceptableProtocols(self) -> list[bytes]:
        """For an endpoint string that brings its own TLS, which fails a client that offers none of these by ALPN."""
        return [b"http/1.1", b"http/1.0"]

    def buildProtocol(self, addr: Any) -> "_Socket | None":
        admission, peer = self.manager.admission, getattr(addr, "host", "")
        proxies = admission.rules().proxies
        isProxy = peer in proxies.networks
        network = "" if isProxy else networkOf(peer)
        if not admission.admitsSocket(network):
            return None
        return _Socket(self, network, awaitsHeader=isProxy and self.name in proxies.proxyProtocol)


class _Socket(protocol.Protocol):
    transport: Any

    def __init__(self, gate: ConnectionGate, network: str, awaitsHeader: bool) -> None:
        self.gate = gate
        self._network = network
        self._header = b"" if awaitsHeader else None
        self.inner: Any = None
        self._deadline: asyncio.Handle | None = None

    def connectionMade(self) -> None:
        manager = self.gate.manager
        manager.admission.sockets.add(self._network)
        # Twisted has made two descriptions of each socket for its log, which would take 150 bytes.
        self.transport.logstr = self.transport.repstr = self.gate.name
        if hasattr(self.transport.getPeer(), "port"):
            # Otherwise a message waits until the one before is acknowledged, which a quiet client delays by 40 ms.
            self.transport.setTcpNoDelay(True)
        if self._header is not None or self.gate.certificate() is not None:
            self._deadline = manager.loop.call_later(manager.limits.handshakeTimeout, self._expire)
        if self._header is None:
            self._enter()

    def _expire(self) -> None:
        self._refuse("handshake", f"{addressOf(self.transport)} did not finish its handshake in handshakeTimeout")

    def _refuse(self, reason: str, cause: str) -> None:
        self.gate.manager.admission.refuse(reason, cause)
        self.transport.abortConnection()

    def _enter(self) -> None:
        if (certificate := self.gate.certificate()) is None:
            self.inner = self._makeProtocol()
            self.inner.holder = self
        else:
            self.inner = TlsTransport(certificate, self._makeProtocol)
        if (gate := self.gate).latency is not None:
            self.inner = DelayedTransport(self.inner, gate.manager.world.clock, gate.latency, gate.chance)
        self.inner.makeConnection(self.transport)

    def _makeProtocol(self) -> Any:
        self._endDeadline()
        return self.gate.makeProtocol()

    def _endDeadline(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = None

    def dataReceived(self, data: bytes) -> None:
        if self.inner is not None:
            self.inner.dataReceived(data)
        elif self._header is not None:
            self._readHeader(self._header + data)

    def _readHeader(self, data: bytes) -> None:
        admission, self._header = self.gate.manager.admission, None
        try:
            found = readProxyHeader(data)
        except ValueError as error:
            self._refuse("proxyProtocol", f"it came from the proxy {addressOf(self.transport)}, and {error}")
            return
        if found is None:
            self._header = data
            return
        address, rest = found
        if address is not None:
            readdress(self.transport, address)
            network = "" if address in admission.rules().proxies.networks else networkOf(address)
            admission.sockets.remove(self._network)
            isAdmitted, self._network = admission.admitsSocket(network), network
            admission.sockets.add(network)
            if not isAdmitted:
                self.transport.abortConnection()
                return
        self._enter()
        if rest:
            self.inner.dataReceived(rest)

    def connectionLost(self, reason: Failure = protocol.connectionDone) -> None:
        self._endDeadline()
        self.gate.manager.admission.sockets.remove(self._network)
        inner, self.inner = self.inner, None
        if inner is not None:
            inner.connectionLost(reason)
