"""Counts what a server holds, from /proc, /metrics and the probe extension."""

import json
import os
import time
from contextlib import closing
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

from support.processes import ServerProcess

from ..benchmark import BenchmarkError
from ..generator import PATIENCE

Census = dict[str, int]

_PAUSE = 0.1


def takeCensus(server: ServerProcess) -> Census:
    # One connection for it all, so that exactly one descriptor is the census's own.
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as connection:
        objects = json.loads(_fetch(connection, "/bench/census"))
        metrics = _fetch(connection, "/metrics")
        descriptors = len(os.listdir(f"/proc/{server.process.pid}/fd"))
    gauges = {name.title(): _total(metrics, f"reynard_{name}") for name in ("rooms", "users", "connections")}
    return {"Descriptors": descriptors} | gauges | objects


def steadyCensus(server: ServerProcess) -> Census:
    """One that has come out the same twice in a row, and so holds nothing that was only passing."""
    last = takeCensus(server)
    for _ in range(50):
        time.sleep(_PAUSE)
        if (census := takeCensus(server)) == last:
            return census
        last = census
    raise BenchmarkError(f"The idle server does not come to rest: {last}")


def awaitCensus(server: ServerProcess, wanted: Census, seconds: float) -> Census:
    """The first that equals `wanted`, or else the one after `seconds`."""
    deadline = time.monotonic() + seconds
    while (census := takeCensus(server)) != wanted and time.monotonic() < deadline:
        time.sleep(max(_PAUSE, seconds / 100))
    return census


def leaks(before: Census, after: Census) -> list[str]:
    return [f"{name}: {before[name]} before, {count} after." for name, count in after.items() if count != before[name]]


def countReloads(server: ServerProcess, outcome: str) -> int:
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as connection:
        return _total(_fetch(connection, "/metrics"), "reynard_reloads_total", outcome=outcome)


def _fetch(connection: HTTPConnection, path: str) -> str:
    connection.request("GET", path)
    response = connection.getresponse()
    if response.status != 200:
        raise BenchmarkError(f"{path} gave status {response.status}.")
    return response.read().decode()


def _total(metrics: str, name: str, **labels: str) -> int:
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]
    values = [sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()]
    if not values:
        raise BenchmarkError(f"/metrics has no {name}.")
    return int(sum(values))
