"""The `reynard` command, and its short subcommands."""

import asyncio
import importlib.resources
import importlib.util
import io
import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from ..app.process import Process
from ..config import ConfigError, loadConfig
from ..config.plugins import storesOf
from ..store.location import makeStore
from .errors import explained
from .gametypes import types
from .load.command import load
from .scaffold import TEMPLATES, writeGame
from .serve import lacksRedis, serve
from .store import backup, restore
from .user import user


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with explained():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reynard")
def main() -> None:
    """Reynard, a multiplayer game server."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command()
@click.argument("config", type=click.Path(path_type=Path))
def check(config: Path) -> None:
    """Validate CONFIG, and load its extensions.

    It neither starts them nor opens the store.
    """
    Process()
    loaded = loadConfig(config)
    for zone in loaded.zones.values():
        for plan in (*zone.extensions.values(), *(room.extension for room in zone.rooms.values())):
            if plan is not None:
                plan.instantiate()
    if loaded.store:
        # This reads the URL and finds the driver, but does not connect.
        with closing(asyncio.new_event_loop()) as loop:
            makeStore(loaded.store, loop, "check" if loaded.keys.cluster else None, classes=storesOf(loaded.keys))
    if loaded.keys.cluster is not None and importlib.util.find_spec("redis") is None:
        raise ConfigError("A cluster needs redis-py. Install it: pip install 'reynard[cluster]'")
    click.echo(f"{config} is valid.")
    if lacksRedis(loaded):
        click.echo("  cluster: no redis, so `reynard serve` needs --redis")
    for name, zone in loaded.zones.items():
        extensions = ", ".join(f"{key} ({plan.spec.cls.__name__})" for key, plan in zone.extensions.items())
        parts = {
            "extensions": extensions or "none",
            "rooms": ", ".join(zone.rooms) or "none",
            "room extensions": ", ".join(spec.cls.__name__ for spec in zone.specs if spec.isForRooms),
        }
        click.echo(f"  zone {name}: " + "; ".join(f"{label}: {names}" for label, names in parts.items() if names))


@main.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--template",
    type=click.Choice(TEMPLATES),
    default=TEMPLATES[0],
    show_default=True,
    help="The kind of game. party has a shared screen and phones, and vite a client in TypeScript.",
)
def new(name: Path, template: str) -> None:
    """Write a runnable game into the folder NAME.

    The folder must be new or empty. It gets game.py, server.yaml, a page and test_game.py. The zone takes the folder's
    name: up to 50 letters, digits, - and _.
    """
    config = writeGame(name, template)
    steps = f"reynard serve {config}"
    if template == "vite":
        steps = f"npm --prefix {name} install PATH/TO/reynard-0.1.0.tgz\n  npm --prefix {name} run dev"
    click.echo(f"Wrote {name}. Next:\n  {steps}\n  pytest {name}")


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--config", type=click.Path(path_type=Path), help="The YAML that names the code. Default: the recorded one."
)
def replay(file: Path, config: Path | None) -> None:
    """Run a recording against the present code, and show the first difference."""
    # The test kit is of no use to a running server.
    from ..testing.replay import replayFile

    report = replayFile(file, config)
    click.echo(str(report))
    raise SystemExit(1 if report.difference else 0)


@main.command()
@click.option("--zone", is_flag=True, help="That of a zone's own file.")
def schema(zone: bool) -> None:
    """Print the JSON Schema of the server's YAML, for editors."""
    from ..config.jsonschema import serverSchema, zoneSchema

    click.echo(json.dumps(zoneSchema() if zone else serverSchema(), indent=2))


for command in (backup, load, restore, serve, types, user):
    main.add_command(command)
