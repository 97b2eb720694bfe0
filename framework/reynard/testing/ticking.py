"""Steps a server's ticking rooms by their ticks rather than by the clock."""

from collections.abc import Callable

from ..runtime.realtime.ticker import Ticker
from ..runtime.roomrunner import RoomRunner
from ..sessions.registry import SessionRegistry


def tickingRooms(registry: SessionRegistry) -> dict[RoomRunner, Ticker]:
    runners = (runner for zone in registry.zones.values() for runner in zone.roomRunners.values())
    return {runner: runner.ticker for runner in runners if runner.ticker is not None and runner.mayTick}


def afterTicks(rooms: dict[RoomRunner, Ticker], count: int) -> Callable[[], bool]:
    """A condition that holds once each room has run that many more ticks, or has stopped ticking."""
    goals = [(runner, ticker, ticker.finished + count) for runner, ticker in rooms.items()]
    return lambda: all(ticker.finished >= goal or not runner.mayTick for runner, ticker, goal in goals)
