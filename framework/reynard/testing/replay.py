"""Runs a recording against the present code, offline, and finds the first turn that comes out differently."""

from os import PathLike
from pathlib import Path
from typing import Any

import attrs
import msgspec

from ..core.data.codec import encode
from ..durability.statecodec import packUnchecked, tryPack
from ..extension.errors import ExtensionError
from ..features.plugins import installedFeatures
from ..loading.migration import fitState
from ..loading.plans import ExtensionPlan, ZonePlan
from ..replay.format import Header, RecordingError, Turn, applyEdit, readRecording
from ..sync.diff import diff
from .replayer import Divergence, Replayer, TurnResult
from .subjects import Subject, configOf

_MAX_SHOWN_LENGTH = 400


@attrs.frozen
class Report:
    header: Header
    codeVersion: str
    turns: int
    difference: str | None

    def __str__(self) -> str:
        header = self.header
        title = f"Room {header.roomName!r} of zone {header.zone!r}"
        versions = f"recorded with code {header.codeVersion}, replayed with {self.codeVersion}"
        return f"{title}, {versions}.\n{self.difference or f'All {self.turns} turns come out the same.'}"


def checkReplay(file: str | PathLike[str], subject: Subject) -> None:
    """Fails unless every turn of the recording comes out the same with the code of `subject`."""
    report = replayFile(Path(file), subject)
    if report.difference:
        raise AssertionError(str(report))


def replayFile(file: Path, subject: Subject | None) -> Report:
    header, turns = readRecording(file)
    subject = subject or header.config
    if subject is None:
        raise RecordingError(f"{file} was recorded without a YAML file. Name one with --config")
    options = (
        {"settings": header.settings, **dict.fromkeys(installedFeatures(), True)} if isinstance(subject, type) else {}
    )
    config = configOf(subject, options)
    try:
        zone = next(iter(config.zones.values())) if isinstance(subject, type) else config.zones.get(header.zone)
        if zone is None:
            raise RecordingError(f"The recording is of the zone {header.zone!r}, which the configuration does not have")
        reference = zone.specs[0].reference if isinstance(subject, type) else header.extension
        plan = zone.planFor(reference, header.settings)
        return Report(header, zone.codeVersion, len(turns), _firstDifference(header, turns, zone, plan, config.limits))
    finally:
        config.loader.close()


def _firstDifference(header: Header, turns: list[Turn], zone: ZonePlan, plan: ExtensionPlan, limits: Any) -> str | None:
    state = header.state
    with Replayer(header, zone, plan, limits) as replayer:
        for number, turn in enumerate(turns, 1):
            state = applyEdit(state, turn.edit)
            try:
                played = replayer.play(turn)
                _compareOutput(turn, played)
                _compareState(plan, header.shape, state, replayer.state)
            except Divergence as divergence:
                return f"Turn {number} of {len(turns)} differs: {_label(turn, turns[0].time)}\n{divergence}"
    return None


def _compareOutput(turn: Turn, played: TurnResult) -> None:
    if played.refusal != turn.refusal:
        recorded, now = (f"refused with {code}" if code else "accepted" for code in (turn.refusal, played.refusal))
        raise Divergence(f"  recorded: {recorded}\n  now:      {now}{played.cause}")
    if played.unasked:
        raise Divergence(f"It no longer asks for {_show(played.unasked[0])}")
    _compare("The answer", turn.result, played.result)
    for index in range(max(len(turn.actions), len(played.actions))):
        before, after = (next(iter(actions[index:]), "nothing") for actions in (turn.actions, played.actions))
        _compare(f"Action {index + 1}", before, after)


def _compare(what: str, recorded: Any, now: Any) -> None:
    now = msgspec.msgpack.decode(encode(now))
    if recorded != now and encode(recorded) != encode(now):
        raise Divergence(f"{what}:\n  recorded: {_show(recorded)}\n  now:      {_show(now)}")


def _compareState(plan: ExtensionPlan, shape: str, recorded: bytes, state: Any) -> None:
    if (packed := tryPack(state)) == recorded:
        return
    try:
        expected = fitState(plan.spec, plan.instantiate(), recorded, shape)
    except ExtensionError as error:
        raise Divergence(f"The recorded state cannot be read: {error}") from None
    # As values, since the order of a set differs from one process to the next.
    if expected != state and packed != packUnchecked(expected):
        if packed is None:
            raise Divergence("The state is no longer data.")
        then, now = _show(diff(encode(state), encode(expected))), _show(diff(encode(expected), encode(state)))
        raise Divergence(f"The state, as a patch from the other:\n  recorded: {then}\n  now:      {now}")


def _label(turn: Turn, start: float) -> str:
    arguments = f" {_show(turn.arguments)}" if turn.kind in ("command", "event") and turn.arguments else ""
    person = f" by {turn.person.name!r}" if turn.person else ""
    return f"the {turn.kind} {turn.name!r}{arguments}{person}, {turn.time - start:.3f} s in"


def _show(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= _MAX_SHOWN_LENGTH else text[:_MAX_SHOWN_LENGTH] + "..."
