"""`reynard serve`: applies the command line to the configuration, and runs one server or several workers."""

import asyncio
import importlib.resources
import importlib.util
import os
from functools import cache
from pathlib import Path
from typing import NoReturn

import attrs
import click

from ..app.process import Process
from ..app.signals import holdSignals
from ..app.workers import OPTION, Supervisor, SupervisorLink, WorkerSlot
from ..config import Config, ConfigError, loadConfig
from ..config.address import LOOPBACK, Address
from ..config.cluster import ClusterOptions
from ..config.load import dataFolder
from ..config.plugins import protocolsOf
from ..transports.latency import Latency
from .errors import explained, printError


@cache
def portOptions() -> list[click.Parameter]:
    """`--KEY-port` for each listener of an installed protocol."""
    return [
        click.Option(
            [f"--{key}-port", f"{key}Port"], type=click.IntRange(0, 65535), help=f"The port for {port.title} clients."
        )
        for key, port in protocolsOf().ports.items()
    ]


class _ServeCommand(click.Command):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        # Not at import, where a broken plug-in would end every command with a traceback.
        return [*super().get_params(ctx), *portOptions()]


@click.command(cls=_ServeCommand)
@click.argument("config", required=False, type=click.Path(path_type=Path))
@click.option("--host", help="The HTTP listener's address. 0.0.0.0 opens it to other machines.")
@click.option("--port", type=click.IntRange(0, 65535), help="The HTTP listener's port. 0 picks a free one.")
@click.option("--admin-port", "adminPort", type=click.IntRange(0, 65535), help="The port of the admin console.")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    help="The folder of the embedded store and the recordings. Default: reynard-data, beside CONFIG or else in"
    " the current folder.",
)
@click.option(
    "--reload",
    is_flag=True,
    help="Reload whenever the YAML or an extension's code is saved, and show errors on the page.",
)
@click.option("--types", metavar="FILE", type=click.Path(path_type=Path), help="With --reload, keep game types here.")
@click.option("--redis", metavar="URL", help="Be a node of the cluster on this Redis. It overrides cluster.redis.")
@click.option("--workers", type=click.IntRange(1, 256), help="Run this many nodes. SIGUSR2 restarts them in turn.")
@click.option(
    "--latency",
    metavar="MS",
    type=click.IntRange(0, 1000),
    help="For development: add this many milliseconds to each client's round trip, half each way.",
)
@click.option(
    "--jitter",
    metavar="MS",
    type=click.IntRange(0, 1000),
    help="Add up to this many more, by chance. Bytes keep their order, so a late one holds up those behind it.",
)
@click.option(OPTION, "slot", hidden=True)
def serve(
    config: Path | None,
    host: str | None,
    port: int | None,
    data: Path | None,
    reload: bool,
    types: Path | None,
    redis: str | None,
    workers: int | None,
    latency: int | None,
    jitter: int | None,
    slot: str | None,
    **otherPorts: int | None,
) -> None:
    """Run the server. Without CONFIG, run the demo.

    It prints the address to open, and logs to standard error. SIGHUP reloads, and Ctrl-C or SIGTERM stops.

    The options for hosts and ports replace those under `listen`. If `listen.http` is an endpoint string, --host or
    --port replaces all of it, with plain HTTP. A port for a listener that is off opens it on loopback. With --port 0,
    each listener that has no option of its own picks a free port too. The demo moves any but `http` whose port is
    in use.
    """
    holdSignals()
    ports = {name.removesuffix("Port"): number for name, number in otherPorts.items()}
    if types is not None and not reload:
        raise click.UsageError("--types needs --reload. To write the file once, use `reynard types`.")
    if redis is not None:
        _checkRedisUrl(redis)
    if workers is not None and slot is None:
        given = {"host": host, "port": port, "data": data, "redis": redis, "workers": workers}
        given |= {"latency": latency, "jitter": jitter, "types": types}
        given |= {f"{key}-port": number for key, number in ports.items()}
        options = [f"--{name}={value}" for name, value in given.items() if value is not None] + ["--reload"] * reload
        _supervise(workers, options if config is None else [*options, "--", str(config)])
    supervisor = None if slot is None else SupervisorLink(slot)
    process = Process(Latency((latency or 0) / 1000, (jitter or 0) / 1000) if latency or jitter else None)
    file = config or Path(str(importlib.resources.files("reynard.demo") / "demo.yaml"))

    def load() -> Config:
        loaded = loadConfig(file)
        listen = {"http": _httpAddress(loaded.listen["http"], host, port)}
        for key in (*loaded.protocols.ports, "admin"):
            if where := _otherAddress(
                loaded.listen.get(key), ports.get(key), isAnyPort=port == 0, isDemo=config is None
            ):
                listen[key] = where
        loaded = attrs.evolve(loaded, listen=listen)
        if redis is not None:
            loaded = _inCluster(loaded, attrs.evolve(loaded.keys.cluster or ClusterOptions(), redis=redis))
        elif lacksRedis(loaded):
            raise ConfigError(f"{file}: cluster.redis is missing. Add it, or give --redis redis://127.0.0.1:6379")
        if supervisor is not None:
            loaded = _asWorker(loaded, supervisor.slot, workers or 1)
            supervisor.adopt(loaded)
        return loaded

    announce, reportError = (_announce, printError) if supervisor is None else (supervisor.ready, supervisor.failed)
    with explained(reportError):
        isClean = process.serve(load, dataFolder(config, data), file if reload else None, announce, types)
    raise SystemExit(0 if isClean else 1)


def _supervise(count: int, arguments: list[str]) -> NoReturn:
    if os.name != "posix":
        raise click.UsageError("--workers needs POSIX signals. Start each node by itself.")
    isClean = asyncio.run(Supervisor(count, arguments, _announce, _offerSetup).run())
    raise SystemExit(0 if isClean else 1)


def _checkRedisUrl(url: str) -> None:
    try:
        ClusterOptions(redis=url)
    except ValueError as error:
        raise click.BadParameter(error.args[0], param_hint="--redis") from None


def lacksRedis(config: Config) -> bool:
    return config.keys.cluster is not None and config.keys.cluster.redis is None


def _inCluster(config: Config, cluster: ClusterOptions) -> Config:
    return attrs.evolve(config, keys=attrs.evolve(config.keys, cluster=cluster))


def _asWorker(config: Config, slot: WorkerSlot, count: int) -> Config:
    if (cluster := config.keys.cluster) is None:
        raise ConfigError(
            "--workers needs Redis. Add --redis redis://127.0.0.1:6379, or this to the YAML:\n"
            "cluster:\n  redis: redis://127.0.0.1:6379"
        )
    for key, url in (("publicUrl", cluster.publicUrl), ("publicTcpUrl", cluster.publicTcpUrl)):
        if count > 1 and url is not None and "{port}" not in url:
            raise ConfigError(f"With --workers, cluster.{key} must contain {{port}}, since each worker has its own.")
    listen: dict[str, Address | str] = {}
    for key, addresses in _workersAddresses(config, count).items():
        if slot.index < len(addresses):
            where = addresses[slot.index]
            isFree = where.port == 0 or where.mayMove
            listen[key] = attrs.evolve(where, port=slot.ports.get(key, where.port)) if isFree else where
    return _inCluster(attrs.evolve(config, listen=listen), attrs.evolve(cluster, spread=slot.index == 0))


def _workersAddresses(config: Config, count: int) -> dict[str, list[Address]]:
    found: dict[str, list[Address]] = {}
    owners: dict[Address, str] = {}
    for key, first in config.listen.items():
        if isinstance(first, str):
            raise ConfigError(f"With --workers, listen.{key} must be HOST:PORT, since each worker takes the next port.")
        # Clients that cannot be sent to another worker all meet on the first.
        port = config.protocols.ports.get(key)
        steps = range(count if port is None or port.canRedirect else 1)
        found[key] = [attrs.evolve(first, port=first.port and first.port + step) for step in steps]
        if first.port and not first.mayMove:
            needs = f"With {count} workers, listen.{key} takes the ports {first.port} to {found[key][-1].port}"
            if found[key][-1].port > 65535:
                raise ConfigError(f"{needs}, but a port is at most 65535.")
            for where in found[key]:
                if owners.setdefault(where, key) != key:
                    raise ConfigError(f"{needs}, but listen.{owners[where]} takes {where.port} too. Move them apart.")
    return found


def _httpAddress(given: Address | str, host: str | None, port: int | None) -> Address | str:
    if host is None and port is None:
        return given
    given = given if isinstance(given, Address) else Address(LOOPBACK, 8080)
    return Address(host or given.host, given.port if port is None else port)


def _otherAddress(given: Address | str | None, port: int | None, isAnyPort: bool, isDemo: bool) -> Address | str | None:
    if port is not None:
        return Address(given.host if isinstance(given, Address) else LOOPBACK, port)
    if isinstance(given, Address):
        # A port that its user did not choose is no reason for the demo not to start.
        return Address(given.host, 0 if isAnyPort else given.port, mayMove=isDemo)
    return given


def _announce(urls: dict[str, str], setupCode: str | None) -> None:
    installed = protocolsOf().ports
    for key, url in urls.items():
        if key not in ("http", "admin"):
            click.echo(f"{installed[key].title if key in installed else key} clients connect to {url}")
    click.echo(f"Reynard is ready. Open {click.style(urls['http'], bold=True, underline=True)} and stop with Ctrl-C.")
    if "admin" in urls:
        click.echo(f"The admin console is at {urls['admin']}{'admin/' * urls['admin'].endswith('/')}")
    if setupCode is not None:
        _offerSetup(urls, setupCode)


def _offerSetup(urls: dict[str, str], setupCode: str) -> None:
    url = urls.get("admin", urls["http"])
    site = url if url.endswith("/") else "/"
    click.echo(f"There is no admin yet. This link makes one, and works once: {site}admin/#setup={setupCode}")
