"""`reynard schema`."""

import json

import click


@click.command()
@click.option("--zone", is_flag=True, help="That of a zone's own file.")
def schema(zone: bool) -> None:
    """Print the JSON Schema of the server's YAML, for editors."""
    from ..config.jsonschema import serverSchema, zoneSchema

    click.echo(json.dumps(zoneSchema() if zone else serverSchema(), indent=2))
