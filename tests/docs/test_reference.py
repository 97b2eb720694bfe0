"""Checks that the reference tables list what the code has: names, parameters, keys and defaults."""

import inspect
import re
import typing

import attrs
import pytest

import reynard
from reynard.cli.main import main
from reynard.cli.serve import portOptions
from reynard.config.cluster import ClusterOptions
from reynard.config.operations import AdminOptions, LogOptions, MetricsOptions
from reynard.config.plugins import fileSection, protocolsOf, zoneSection
from reynard.config.sections import ExtensionSection, RoomSection
from reynard.core.events import ROOM_EVENTS, ZONE_EVENTS, ExitReason
from reynard.core.limits.options import Limits
from reynard.core.roomoptions import Lifetime
from reynard.extension.api import RoomApi, ZoneApi
from reynard.features.accounts.feature import AccountOptions
from reynard.features.accounts.webtokens import JwtOptions
from reynard.features.friends.feature import FriendOptions
from reynard.features.matchmaking.options import GameOptions, MatchOptions
from reynard.features.moderation.feature import ModerationOptions
from reynard.features.moderation.flood import FloodOptions
from reynard.features.plugins import installedFeatures, requestsOf
from reynard.features.ratings.feature import RatingOptions
from reynard.features.scores.api import ScoresApi
from reynard.features.scores.options import BoardOptions, ScoreOptions
from reynard.matches.api import RoomMatch
from reynard.protocols.catalog import reservedNames
from reynard.protocols.smartfox import SmartFoxOptions
from reynard.testing import MemoryServer, ScriptedClient
from reynard.transports.certificates import TlsOptions
from reynard.transports.proxies import ProxyOptions
from support.pages import PAGES, prose


def section(page, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", prose(page), re.M | re.S)[1]


def rows(text):
    """The cells of every table row that starts with code."""
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in text.splitlines() if line.startswith("| `")]


def codeIn(text):
    return re.findall(r"`([^`]+)`", text)


def entries(text):
    """The code in the first column of tables."""
    return [code.removeprefix("await ") for row in rows(text) for code in codeIn(row[0])]


def names(text):
    return {entry.partition("(")[0] for entry in entries(text)}


def publicNames(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def spell(cls, name):
    """A member as the pages write it: a method with its parameters, and without annotations."""
    member = getattr(cls, name, None)
    if not inspect.isfunction(member):
        return name
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()]
    return name + str(inspect.Signature(parameters[1:])).replace("'", '"').replace(", /", "")


def tableOf(title, page="features"):
    """The first column of the table whose first heading is `title`."""
    return entries(
        re.search(
            rf"^\| {title} \|.*\n((?:\|.*\n)+)",
            prose(next(each for each in PAGES if each.endswith(f"/{page}.md"))),
            re.M,
        )[1]
    )


def test_the_table_of_limits_has_every_limit_with_its_default():
    table = [(codeIn(row[0])[0], float(row[1])) for row in rows(prose("docs/reference/limits.md"))]
    assert table == list(attrs.asdict(Limits()).items())


def test_every_name_that_the_package_exports_is_documented():
    text = "".join(PAGES[f"docs/reference/{name}.md"] for name in ("extensions", "events", "features", "configuration"))
    events = {kind.__name__ for kind in ZONE_EVENTS.values()}
    assert [name for name in reynard.__all__ if name not in events and not re.search(rf"\b{name}\b", text)] == []


def test_the_api_is_documented_with_its_real_parameters():
    headings = ["Timers", "Outside work", "Messages", "Rooms", "Users", "Time, chance and storage"]
    documented = {entry for heading in headings for entry in entries(section("docs/reference/extensions.md", heading))}
    documented |= set(tableOf("`api`"))
    lifetimes = {"lifetime", *typing.get_args(Lifetime)}
    assert documented - lifetimes == {spell(api, name) for api in (RoomApi, ZoneApi) for name in publicNames(api)}


@pytest.mark.parametrize("name", ["accounts", "friends", "matchmaking", "ratings", "moderation"])
def test_each_features_api_is_documented_with_its_real_parameters(name):
    cls = typing.get_type_hints(getattr(RoomApi, name).fget)["return"]
    assert set(tableOf(f"`api.{name}`")) == {spell(cls, member) for member in publicNames(cls)}


@pytest.mark.parametrize(
    ("title", "cls"),
    [
        ("`accounts`", AccountOptions),
        ("`jwt`", JwtOptions),
        ("`friends`", FriendOptions),
        ("`matchmaking`", MatchOptions),
        ("a game", GameOptions),
        ("`ratings`", RatingOptions),
        ("`moderation`", ModerationOptions),
        ("`flood`", FloodOptions),
    ],
)
def test_each_features_yaml_keys_are_those_of_its_table(title, cls):
    assert set(tableOf(f"Key of {title}")) == {field.name for field in attrs.fields(cls) if field.init}


@pytest.mark.parametrize(
    ("page", "key", "cls"),
    [
        ("admin", "admin", AdminOptions),
        ("cluster", "cluster", ClusterOptions),
        ("deployment", "proxies", ProxyOptions),
        ("deployment", "tls", TlsOptions),
        ("monitoring", "log", LogOptions),
        ("monitoring", "metrics", MetricsOptions),
        ("smartfox", "smartfox", SmartFoxOptions),
    ],
)
def test_each_top_level_sections_keys_are_those_of_its_table(page, key, cls):
    assert set(tableOf(f"Key of `{key}`", page)) == {field.name for field in attrs.fields(cls) if field.init}


def test_score_boards_are_documented_with_their_real_keys_and_parameters():
    assert set(tableOf("`api.scores`", "scores")) == {spell(ScoresApi, name) for name in publicNames(ScoresApi)}
    for title, cls in (("`scores`", ScoreOptions), ("a board", BoardOptions)):
        assert tableOf(f"Key of {title}", "scores") == list(attrs.fields_dict(cls))


def test_every_request_is_documented_with_its_keys():
    tables = re.findall(
        r"^\| `op` \|.*\n((?:\|.*\n)+)",
        prose("docs/reference/protocol.md") + prose("docs/reference/feature-requests.md"),
        re.M,
    )
    keys = {op: set(codeIn(row[1])) for row in rows("".join(tables)) for op in codeIn(row[0])}
    requests = requestsOf(installedFeatures())
    assert keys.keys() == requests.keys()
    for op, kind in requests.items():
        assert set(kind.__struct_fields__) - {"arguments", "isExtLoose"} <= keys[op], op


def test_the_documented_members_of_zones_rooms_users_and_sessions_exist(reynardServer):
    server = reynardServer({"zones": {"test": {"rooms": {"Hall": {"autoJoin": True}}}}})
    server.join()
    [user] = server.zone().users
    for thing in (server.zone(), user.room, user, user.session):
        documented = set(entries(section("docs/reference/extensions.md", type(thing).__name__)))
        assert documented
        assert documented <= {spell(type(thing), name) for name in publicNames(thing)}


@pytest.mark.parametrize(("cls", "internal"), [(MemoryServer, set()), (ScriptedClient, {"frameReceived", "cut"})])
def test_the_test_kit_is_documented_with_its_real_parameters(cls, internal):
    documented = set(entries(section("docs/reference/testing.md", cls.__name__)))
    assert documented >= {spell(cls, name) for name in publicNames(cls) - internal}


def test_every_event_is_documented_with_its_fields_and_its_audience():
    text = section("docs/reference/events.md", "Requests") + section("docs/reference/events.md", "Notifications")
    table = {codeIn(row[0])[0]: (codeIn(row[1]), "room" in row[3]) for row in rows(text) if len(row) >= 4}
    assert table == {name: (list(attrs.fields_dict(kind)), name in ROOM_EVENTS) for name, kind in ZONE_EVENTS.items()}
    assert set(typing.get_args(ExitReason)) <= names(text)


@pytest.mark.parametrize(
    ("heading", "cls"),
    [("Configuration", fileSection(protocolsOf())), ("Zones", zoneSection()), ("Rooms", RoomSection)],
)
def test_the_yaml_keys_are_those_of_the_tables(heading, cls):
    assert names(section("docs/reference/configuration.md", heading)) == {
        field.name for field in attrs.fields(cls) if field.init
    }


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("Listen", ["http", *protocolsOf().ports, "admin"]),
        ("Extensions", attrs.fields_dict(ExtensionSection)),
        ("Zones", sorted(reservedNames(protocolsOf()))),
    ],
)
def test_the_other_yaml_keys_and_the_reserved_names_are_mentioned(heading, words):
    assert set(words) <= set(codeIn(section("docs/reference/configuration.md", heading)))


def test_every_command_and_option_is_documented():
    words = {
        word
        for entry in entries(section("docs/reference/configuration.md", "The command line"))
        for word in entry.split()
    }
    parameters = [each for command in (main, *main.commands.values()) for each in command.params] + portOptions()
    options = {name for each in parameters if not getattr(each, "hidden", False) for name in each.opts}
    assert {*main.commands, *(name for name in options if name.startswith("-"))} <= words


def test_matches_are_documented_with_their_real_keys_and_parameters():
    assert tableOf("Key of `Match`", "matches") == list(attrs.fields_dict(reynard.Match))
    assert set(tableOf("`self.match`", "matches")) == {spell(RoomMatch, name) for name in publicNames(RoomMatch)}
