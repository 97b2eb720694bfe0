"""What is read from disk: configuration, recordings and saved rooms."""

import os
from unittest import mock

from reynard.config import ConfigError, loadConfig
from reynard.config.files import ServerFiles
from reynard.core.data.codec import encode
from reynard.core.roomoptions import Claim, RoomOptions, Seat
from reynard.durability.records import SavedMember, SavedRoom, SavedTicket, decodeRoom
from reynard.extension.errors import ExtensionError
from reynard.replay import format as tape
from reynard.runtime.timers import Timer

from ..scratch import fileWith
from ..target import SEPARATOR, script, target

_SECRET = "Zq7#kW9vX2-pL4:mN8"
_VARIABLES = {"A": _SECRET, "PORT": "8080", "ON": "true", "EMPTY": ""}


def _namesOtherCode(data):
    if isinstance(data, dict):
        return data.get("use", "pixelBoard") != "pixelBoard" or _namesOtherCode(list(data.values()))
    return isinstance(data, list) and any(map(_namesOtherCode, data))


@target(
    'listen: {http: "${PORT}", tcp: "[::1]:${B:-9}"}\nstore: ${A}\nzones: {z: {title: "$${x}", maxUsers: "${PORT}"}}',
    "zones:\n  z: &a\n    rooms:\n      Hall: {autoJoin: ${ON}, maxUsers: 0x10}\n"
    "  y:\n    <<: *a\n    title: |\n      Y\n",
    'origins: ["https://a.b"]\nproxies: {trusted: [10.0.0.0/8]}\nlimits: {loginTimeout: 1.5}\nzones: {z: {}}',
    'zones: {z: {variables: true, moderation: {words: ["a*"]}, rooms: {"R": {variables: {"v": {value: ["x"]}}}}}}',
    'zones: {z: {extensions: {p: {use: pixelBoard, settings: {width: 8}}}, accounts: {profile: {a: "public"}}}}',
    'tls: {certificate: "a.pem", key: "b.pem"}\nmetrics: {token: "${A}"}\nlog: {format: text}\nzones: {z: {}}',
    script('zones: {z: "zone.yaml"}', 'title: "${EMPTY:-T}"\nforbid: [logout]\nmatchmaking: {games: {"g": {}}}'),
)
def configuration(data):
    """A configuration, or a `ConfigError` that names the file and shows no variable's value."""
    main, _, zone = data.partition(SEPARATOR)
    file = fileWith("server.yaml", main)
    fileWith("zone.yaml", zone)
    try:
        with mock.patch.dict(os.environ, _VARIABLES, clear=True):
            # A made-up `use` would import, and so run, whatever module has that name.
            if _namesOtherCode(ServerFiles(file).data):
                return
            config = loadConfig(file)
    except ConfigError as error:
        assert str(error).startswith(str(file.parent))
        assert _SECRET not in str(error) or _SECRET.encode() in data
    else:
        config.loader.close()
        assert config.zones and "http" in config.listen
        # All of it may have to be sent.
        encode([[name, plan.options.title, plan.options.description] for name, plan in config.zones.items()])


_OPTIONS = RoomOptions(maxUsers=2, maxSpectators=1, isGame=True, idleTimeout=5.0)
_GAME = {
    "options": _OPTIONS, "extension": "game:Table", "settings": {"size": [3]}, "codeVersion": "v1", "shape": "s",
    "state": b"\x80", "randomKey": b"key", "randomDrawn": 1, "timers": (Timer(1, 2.0, "tick", b"\x90", None),),
    "lastTimerId": 1,
}  # fmt: skip
_CLAIMS = {"topic": Claim("ann")}
_ANN = tape.Presence(tape.Person(1, "Ann", "ann", False), Seat(1), False, variables={"hat": 1})
ENTRIES = [
    tape.Header(config=None, zone="z", roomId=1, roomName="R", present=[_ANN], **_GAME),
    tape.Turn(
        1.0, "command", "go", _ANN.person, {"x": 1}, [_ANN], facts=tape.RoomProperties(_OPTIONS, False, {}, _CLAIMS)
    ),
    tape.Turn(2.0, "timer", "tick", outcomes=[tape.Outcome(["get"], "value", 1)], edit=(0, 0, b"\x80")),
]
ROOM = SavedRoom(
    format=1, id=1, name="R", lifetime="kept", ownerKey="ann", expiresAfter=None, emptySince=1.0, claims=_CLAIMS,
    reserved={"bob": Seat(2)}, variables={"topic": "hi"}, **_GAME,
    members=[SavedMember(1, "Ann", "ann", Seat(1), 1.0, 3, SavedTicket(b"d", b"s", 0), None)],
)  # fmt: skip


def _readTape(content):
    header, turns = tape.readRecording(fileWith("match.replay", content))
    return b"".join([tape.SIGNATURE, *map(tape.frame, [header, *turns])])


@target(b"".join([tape.SIGNATURE, *map(tape.frame, ENTRIES)]), script(*map(encode, ENTRIES)))
def recording(data):
    """A recording that reads the same once it has been written again, or `RecordingError`."""
    if SEPARATOR in data:
        data = tape.SIGNATURE + b"".join(len(entry).to_bytes(4) + entry for entry in data.split(SEPARATOR))
    try:
        written = _readTape(data)
    except tape.RecordingError:
        return
    assert _readTape(written) == written


@target(encode(ROOM))
def savedRoom(data):
    """A room that reads the same once it has been saved again, or `ExtensionError`."""
    try:
        saved = encode(decodeRoom(data))
    except ExtensionError:
        return
    assert encode(decodeRoom(saved)) == saved
