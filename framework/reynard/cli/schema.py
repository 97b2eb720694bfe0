"""`reynard schema`."""

import json

import click

from ..config import ConfigError


@click.command()
@click.option("--zone", is_flag=True, help="That of a zone's own file.")
def schema(zone: bool) -> None:
    """Print the JSON Schema of the server's YAML, for editors."""
    from ..config.jsonschema import serverSchema, zoneSchema

    try:
        click.echo(json.dumps(zoneSchema() if zone else serverSchema(), indent=2))
    except ConfigError as error:
        raise click.ClickException(str(error)) from None
