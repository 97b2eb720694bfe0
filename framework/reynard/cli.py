"""The `reynard` command."""

import importlib.resources
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs
import click

from .commands.backup import backup
from .commands.load import load
from .commands.restore import restore
from .commands.schema import schema
from .commands.user import user
from .config import Config, ConfigError, loadConfig
from .config.address import LOOPBACK, Address
from .config.schema import dataFolder
from .hosting.errors import ExtensionError
from .hosting.replay.tape import TapeError
from .listeners import ListenError
from .network import Process
from .scaffold import ScaffoldError, writeGame
from .store.errors import StoreError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reynard")
def main() -> None:
    """Reynard, a multiplayer game server."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command()
@click.argument("config", required=False, type=click.Path(path_type=Path))
@click.option("--host", help="The HTTP listener's address. 0.0.0.0 opens it to other machines.")
@click.option("--port", type=click.IntRange(0, 65535), help="The HTTP listener's port. 0 picks a free one.")
@click.option("--tcp-port", "tcpPort", type=click.IntRange(0, 65535), help="The TCP listener's port, likewise.")
@click.option("--smartfox-port", "smartfoxPort", type=click.IntRange(0, 65535), help="That of SmartFoxServer clients.")
@click.option("--data", type=click.Path(path_type=Path), help="The folder of the embedded store and the recordings.")
@click.option("--reload", is_flag=True, help="Reload whenever the YAML or an extension's code changes.")
def serve(
    config: Path | None,
    host: str | None,
    port: int | None,
    tcpPort: int | None,
    smartfoxPort: int | None,
    data: Path | None,
    reload: bool,
) -> None:
    """Run the server. Without CONFIG, run the demo. SIGHUP reloads, and SIGTERM stops."""
    process = Process()
    file = config or Path(str(importlib.resources.files("reynard.demo") / "demo.yaml"))

    def load() -> Config:
        loaded = loadConfig(file)
        listen = {"http": _httpAddress(loaded.listen["http"], host, port)}
        for key, chosen in (("tcp", tcpPort), ("smartfox", smartfoxPort)):
            if where := _otherAddress(loaded.listen.get(key), chosen, isAnyPort=port == 0, isDemo=config is None):
                listen[key] = where
        return attrs.evolve(loaded, listen=listen)

    with _explained():
        isClean = process.serve(load, dataFolder(config, data), file if reload else None, _announce)
    raise SystemExit(0 if isClean else 1)


@main.command()
@click.argument("config", type=click.Path(path_type=Path))
def check(config: Path) -> None:
    """Validate CONFIG, and load its extensions."""
    Process()
    with _explained():
        loaded = loadConfig(config)
        for zone in loaded.zones.values():
            for plan in (*zone.extensions.values(), *(room.extension for room in zone.rooms.values())):
                if plan is not None:
                    plan.instantiate()
        if loaded.store:
            # SQLAlchemy is slow to import.
            from .store.location import backendFor

            # This reads the URL and finds the driver, but does not connect.
            backendFor(loaded.store, patience=1)
    click.echo(f"{config} is valid.")
    for name, zone in loaded.zones.items():
        extensions = ", ".join(f"{key} ({plan.spec.cls.__name__})" for key, plan in zone.extensions.items())
        click.echo(f"  zone {name}: extensions: {extensions or 'none'}; rooms: {', '.join(zone.rooms) or 'none'}")


@main.command()
@click.argument("name", type=click.Path(path_type=Path))
def new(name: Path) -> None:
    """Write a runnable game into the folder NAME."""
    with _explained():
        config = writeGame(name)
    click.echo(f"Wrote {name}. Next:\n  reynard serve {config}\n  pytest {name}")


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--config", type=click.Path(path_type=Path), help="The YAML that names the code. Default: the recorded one."
)
def replay(file: Path, config: Path | None) -> None:
    """Run a recording against the present code, and show the first difference."""
    # The test kit is of no use to a running server.
    from .testing.replay import replayFile

    with _explained():
        report = replayFile(file, config)
    click.echo(str(report))
    raise SystemExit(1 if report.difference else 0)


for command in (backup, load, restore, schema, user):
    main.add_command(command)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (ConfigError, ExtensionError, ListenError, ScaffoldError, StoreError, TapeError) as error:
        click.secho(str(error), err=True, fg="red")
        raise SystemExit(1) from None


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
    for key, clients in (("tcp", "TCP"), ("smartfox", "SmartFoxServer 1.x")):
        if key in urls:
            click.echo(f"{clients} clients connect to {urls[key]}")
    click.echo(f"Reynard is ready. Open {click.style(urls['http'], bold=True, underline=True)} and stop with Ctrl-C.")
    if setupCode is not None:
        site = urls["http"] if urls["http"].endswith("/") else "/"
        click.echo(f"There is no admin yet. This link makes one, and works once: {site}admin/#setup={setupCode}")
