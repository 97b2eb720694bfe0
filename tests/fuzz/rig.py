"""A whole server with its real listeners, on sockets in memory and a virtual clock. Each input gets a new one."""

import logging
from contextlib import contextmanager
from functools import cache, partial
from random import Random

from twisted.internet.address import IPv4Address, UNIXAddress
from twisted.internet.error import ConnectionDone
from twisted.internet.testing import StringTransport
from twisted.logger import LogLevel, formatEvent, globalLogPublisher
from twisted.python.failure import Failure

from reynard.app.adminservices import AdminServices
from reynard.app.listeners import Listeners
from reynard.app.reloader import Reloader
from reynard.app.server import Server
from reynard.config import configFromDict
from reynard.features.accounts.passwords import Cost
from reynard.store.memory import MemoryStore
from reynard.testing.clock import VirtualLoop
from reynard.transports.admission import Admission
from reynard.transports.connection import ConnectionManager
from reynard.transports.outbox import Flusher

from .game import CONFIG
from .scratch import scratchFolder

CLIENT, PROXY = "192.0.2.1", "10.0.0.1"


class Socket(StringTransport):
    def __init__(self, loop, factory, address):
        super().__init__(peerAddress=IPv4Address("TCP", address, 1000), lenient=True)
        self.isLost = False
        self._loop = loop
        self._protocol = factory.buildProtocol(self.getPeer())
        self._protocol.makeConnection(self)

    def setTcpNoDelay(self, isOn):
        self.hasNoDelay = isOn

    def loseConnection(self):
        super().loseConnection()
        self._loop.call_soon(self.hangUp)

    abortConnection = loseConnection

    def send(self, *reads, patience=2):
        for data in reads:
            if not self.disconnecting:
                self._protocol.dataReceived(data)
                self._loop.run(0)
                # A server that has stopped reading soon starts again, unless it holds a request or paces a burst.
                self._loop.run(patience, lambda: self.producerState == "producing")

    def hangUp(self):
        if not self.isLost:
            self.isLost = self.disconnecting = True
            if self.producer is not None:
                self.producer.stopProducing()
            self._protocol.connectionLost(Failure(ConnectionDone()))


class _Port:
    def __init__(self, factory):
        self.factory = factory

    def getHost(self):
        # With no port number, the listeners ask for no socket options.
        return UNIXAddress(None)

    def stopReading(self):
        self.isReading = False


class Rig:
    def __init__(self, complain):
        self.loop = loop = VirtualLoop(1_700_000_000)
        loop.set_exception_handler(lambda _, context: complain(context.get("exception") or context["message"]))
        inThread, cheap = partial(loop.run_in_executor, None), Cost(passes=1, kibibytes=8)
        store, data = MemoryStore(loop), scratchFolder() / "data"
        self.server = Server(_config(), loop, loop, inThread, store, data, Random(0).randbytes, None, cheap)
        world = self.server.runtime.world
        world.shares.isMetered = False
        admission = Admission(world, lambda: self.server.config.keys, 10_000)
        self.connectionManager = ConnectionManager(
            loop, world, Flusher(loop), admission, self.server.registry.open, self.server.registry.leave
        )
        self.sockets, self._ports = [], {}

    async def start(self, hasAdminServices):
        server, connectionManager = self.server, self.connectionManager
        listeners = Listeners(self, server, connectionManager)
        reloader = Reloader(server, _config, lambda config: None)
        self.adminServices = (
            AdminServices(server, connectionManager, reloader, lambda: True) if hasAdminServices else None
        )
        await listeners.bind(self.adminServices.paths if hasAdminServices else {})
        await server.start()

    def listenTCP(self, number, factory, **options):
        """All that the listeners need of a reactor."""
        return self._ports.setdefault(factory.name, _Port(factory))

    def connect(self, listener, address=CLIENT):
        self.sockets.append(socket := Socket(self.loop, self._ports[listener].factory, address))
        return socket

    def complete(self, work):
        task = self.loop.create_task(work)
        self.loop.run(3600, task.done)
        return task.result()

    def checkNothingIsLeft(self):
        for socket in self.sockets:
            socket.hangUp()
        connectionManager, conversations = self.connectionManager, self.server.registry.dispatchers
        self.loop.run(600, lambda: not (connectionManager.connections or conversations))
        assert not (connectionManager.connections or connectionManager.pollers or conversations), (
            "Something outlived its client"
        )
        assert connectionManager.admission.sockets.total == connectionManager.admission.clients.total == 0


@cache
def _config():
    return configFromDict(CONFIG)


@contextmanager
def running(hasAdminServices=False):
    """Fails if the server logs an error, or keeps anything of a client once that has gone."""
    with _complaints() as complain:
        rig = Rig(complain)
        try:
            rig.complete(rig.start(hasAdminServices))
            yield rig
            rig.checkNothingIsLeft()
        finally:
            rig.complete(rig.server.stop())
            rig.loop.close()


@contextmanager
def _complaints():
    found = []

    def observe(event):
        if event["log_level"] >= LogLevel.error:
            found.append(event["log_failure"].value if "log_failure" in event else formatEvent(event))

    handler = logging.Handler(logging.ERROR)
    handler.emit = lambda record: found.append(record.exc_info[1] if record.exc_info else record.getMessage())
    logging.getLogger().addHandler(handler)
    globalLogPublisher.addObserver(observe)
    try:
        yield found.append
    finally:
        logging.getLogger().removeHandler(handler)
        globalLogPublisher.removeObserver(observe)
        if found:
            raise found[0] if isinstance(found[0], BaseException) else AssertionError(found[0])
