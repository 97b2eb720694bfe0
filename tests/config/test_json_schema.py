import json
import re
from pathlib import Path
from typing import Literal

import attrs
import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from reynard.cli.main import main
from reynard.config import ConfigError, jsonschema
from reynard.config.load import readKeys
from reynard.config.sections import FileSection
from support.processes import ROOT


def parse(text):
    return YAML(typ="safe", pure=True).load(text)


def validator(*options):
    schema = json.loads(CliRunner().invoke(main, ["schema", *options]).output)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


@pytest.fixture(scope="module")
def server():
    return validator()


def test_every_file_and_sample_of_the_project_is_accepted(server):
    files = [*ROOT.glob("config/*.yaml"), *ROOT.glob("examples/**/*.yaml")]
    texts = [file.read_text("utf-8") for file in files]
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        texts += re.findall(r"^```yaml file=\S+\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    assert len(texts) > 15
    zone = validator("--zone")
    errors = [(server if "zones" in data else zone).iter_errors(data) for data in map(parse, texts)]
    assert [error.message for each in errors for error in each] == []


@pytest.mark.parametrize(
    ("text", "isValid"),
    [
        ("zones: {z: }\nlisten: {http: 8080, tcp: }\nlimits:\nstore: ${N}", True),
        ("zones: {z: {accounts: true, friends: , ratings: false, variables: {}, moderation: '${B}'}}", True),
        ("zones: {z: {maxUsers: '${N}', resumeGrace: 1.5, record: '${B}', forbid: , title: 1984}}", True),
        ("zones: {z: {rooms: {a: , b: {password: 007, variables: {c: [1]}}}}}", True),
        ("zones: {z: {matchmaking: {games: {g: {choices: {size: [1, a, true]}, idleTimeout: }}}}}", True),
        ("zones: {z: zone.yaml}\nsmartfox: {domains: ['*.example.com']}", True),
        ("zones: {z: }\nsmartfox: {domains: ['a b']}", False),
        ("zones: {z: }\nlimit: {}", False),
        ("zones: {z: }\nlimits: {maxRooms: 0}", False),
        ("zones: {z: zone.txt}", False),
        ("zones: {z: {maxUsers: many}}", False),
        ("zones: {z: {description: }}", False),
        ("zones: {z: {rooms: {a: {maxUser: 1}}}}", False),
        ("zones: {z: {accounts: {secondLogin: never}}}", False),
        ("zones: {z: {accounts: {jwt: {}}}}", False),
        ("zones: {z: {moderation: {filter: x}}}", False),
        ("zones: {z: {extensions: {e: {settings: {}}}}}", False),
    ],
)
def test_the_schema_and_the_loader_agree(server, tmp_path, monkeypatch, text, isValid):
    monkeypatch.setenv("N", "5")
    monkeypatch.setenv("B", "true")
    (tmp_path / "zone.yaml").write_text("{}")
    (tmp_path / "server.yaml").write_text(text)
    try:
        loads = bool(readKeys(tmp_path / "server.yaml"))
    except ConfigError:
        loads = False
    assert (loads, server.is_valid(parse(text))) == (isValid, isValid)


def test_a_zone_file_has_the_keys_of_a_zone():
    zone = validator("--zone")
    assert [zone.is_valid(data) for data in ({"maxUsers": 5}, {"zones": {}}, None)] == [True, False, False]


def test_a_new_section_is_described_from_its_class(monkeypatch):
    @attrs.frozen
    class Extra:
        file: Path
        version: Literal["1.2", "new"] = "new"
        others: list[Path] = attrs.Factory(list)
        share: float | None = None

    @attrs.frozen
    class Longer(FileSection):
        extra: Extra | None = None

    monkeypatch.setattr(jsonschema, "fileSection", lambda protocols: Longer)
    longer = Draft7Validator(jsonschema.serverSchema())
    extras = [None, {"file": "a", "version": 1.2, "others": ["b"], "share": 1}, {}, {"file": "a", "version": 2}]
    assert [longer.is_valid({"zones": {"z": {}}, "extra": extra}) for extra in extras] == [True, True, False, False]


def undescribed(schema):
    sections = {"": schema, **schema["definitions"]}
    keys = [(name, *key) for name, each in sections.items() for key in each.get("properties", {}).items()]
    return [f"{name}.{key}" for name, key, value in keys if not value.get("description") or "$ref" in value]


def test_every_key_has_a_description(server):
    """It is the docstring after the key's field, or for a plug-in's section, that of its class."""
    assert undescribed(server.schema) == undescribed(jsonschema.zoneSchema()) == []
    limits = server.schema["definitions"]["Limits"]["properties"]
    assert limits["maxRooms"]["description"] == "Rooms in one zone. Past it, `tooManyRooms`."


def test_a_key_without_a_docstring_is_noticed(monkeypatch):
    @attrs.frozen
    class Section:
        told: int = 0
        """What it is."""
        untold: int = 0

    monkeypatch.setattr(jsonschema, "zoneSection", lambda: Section)
    assert undescribed(jsonschema.zoneSchema()) == [".untold"]
