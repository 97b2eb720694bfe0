import asyncio
import itertools

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Bot, Refusal, RoomExtension, User, ZoneExtension, command, event
from reynard.replay.format import RecordingError, applyEdit, editBetween, readRecording
from reynard.testing import MemoryServer, checkReplay
from support.checks import oneZone, refused

TICKETS = itertools.count(100)


@attrs.define
class Quote:
    price: int


class Feed:
    def quote(self) -> Quote:
        return Quote(next(TICKETS))


def outage():
    raise OSError(f"down {next(TICKETS)}")


@attrs.define
class Pot:
    rolls: list[int] = attrs.Factory(list)
    notes: list[str] = attrs.Factory(list)
    keys: set[str] = attrs.Factory(set)


class Roller(Bot):
    def onMessage(self, name, data):
        if name == "yourTurn":
            self.call("roll")


class Dice(RoomExtension[Pot]):
    durable = True

    async def start(self):
        self.feed = await self.api.io(Feed)
        self.api.every(7, self.tick)

    def tick(self):
        self.note(f"{self.api.now()} {[(user.name, user.isAway) for user in self.room.users]}")

    def note(self, text: str):
        self.state.notes.append(text)

    @event
    def userJoin(self, join):
        self.state.keys.add(join.user.key)

    @event
    def userExit(self, exit):
        self.note(f"{exit.user.name} {exit.reason}")

    @event
    def publicMessage(self, message):
        self.note(message.text)
        message.text = message.text.upper()

    @command
    def roll(self, user: User, sides: int = 1000):
        self.state.rolls.append(self.api.random.randint(1, sides))
        if sides < 2:
            raise Refusal("tooFew", "More sides.")
        self.api.broadcast("rolled", {"by": user.name})
        self.api.after(3, self.note, "rested")
        return self.state.rolls[-1]

    @command
    async def trade(self, user):
        await asyncio.sleep(0.25)
        self.note(f"{(await self.api.io(quoteFrom, self.feed)).price} at {self.api.now()}")
        self.note(str(await self.api.store.put("count", await self.api.store.get("count", 0) + 1)))
        self.note(str(await self.api.call("bank", "lend")))
        try:
            await self.api.io(outage)
        except OSError as error:
            self.note(str(error))
        self.api.spawn(quoteFrom, self.feed, then=self.quoted)

    def quoted(self, quote: Quote):
        self.note(str(quote.price))

    @command
    def invite(self, user):
        bot = self.api.addBot(Roller, self.room)
        self.note(bot.key)
        self.api.sendResponse("yourTurn", None, bot)

    @command
    def finish(self, user):
        self.api.destroyRoom(self.room)


def quoteFrom(feed) -> Quote:
    return feed.quote()


class Bank(ZoneExtension):
    def lend(self):
        return next(TICKETS)


def start(tmp_path, record=True, limits=None):
    rooms = {"Room": {"autoJoin": True, "extension": {"use": Dice}}}
    return MemoryServer(oneZone({"bank": Bank}, rooms=rooms, record=record, limits=limits), data=tmp_path)


def recordings(tmp_path):
    return sorted((tmp_path / "recordings").glob("*.replay"))


@pytest.fixture
def recording(tmp_path):
    with start(tmp_path) as server:
        ada, bob = server.join("Ada"), server.join("Bob")
        ada.call("roll")
        with refused("tooFew"):
            bob.call("roll", sides=1)
        server.store.isFailing = True
        with refused("storeUnavailable"):
            bob.call("roll")
        server.store.isFailing = False
        for name in ("roll", "trade", "invite", "trade"):
            bob.call(name)
        ada.publicMessage("hello")
        ada.drop()
        server.advance(40)
        bob.call("finish")
    (file,) = recordings(tmp_path)
    return file


def test_a_recording_comes_out_the_same_without_touching_the_outside(recording):
    before = next(TICKETS)
    checkReplay(recording, Dice)
    assert next(TICKETS) == before + 1
    kinds = {turn.kind for turn in readRecording(recording)[1]}
    assert kinds == {"hook", "event", "command", "timer", "spawned"}


class OtherAnswer(Dice):
    def roll(self, user, sides: int = 1000):
        return super().roll(user, sides) + 1


class OtherMessage(Dice):
    def roll(self, user, sides: int = 1000):
        self.api.broadcast("rolling")
        return super().roll(user, sides)


class OtherState(Dice):
    def quoted(self, quote: Quote):
        self.note("changed")


class OtherTimer(Dice):
    async def start(self):
        self.feed = await self.api.io(Feed)
        self.api.every(8, self.tick)


class OtherQuestion(Dice):
    async def trade(self, user):
        await self.api.store.get("total")


class Broken(Dice):
    def userExit(self, exit):
        raise KeyError("oops")


class Lenient(Dice):
    def roll(self, user, sides: int = 1000):
        return super().roll(user, max(sides, 2))


@pytest.mark.parametrize(
    ("kind", "report"),
    [
        (OtherAnswer, r"Turn 5 of \d+ differs: the command 'roll' by 'Ada', 0.000 s in\nThe answer"),
        (OtherMessage, r"Turn 5 .*Action 1:\n  recorded: \['send', 'rolled'.*now:      \['send', 'rolling'"),
        (OtherState, r"the spawned 'quoted'.*The state.*now: .*'path': '/notes/4', 'value': 'changed'"),
        (OtherTimer, r"Turn 1 .*the hook 'start'.*'setTimer', 'tick'.*7.0.*8"),
        (OtherQuestion, r"the command 'trade'.*It asks for something else.*store.read.*total"),
        (Broken, r"the event 'userExit'.*recorded: accepted.*internalError \(.*test_replay.py:\d+: KeyError"),
        (Lenient, r"Turn 6 .*\{'sides': 1\} by 'Bob'.*recorded: refused with tooFew\n  now:      accepted"),
    ],
)
def test_the_first_difference_is_shown(recording, kind, report):
    with pytest.raises(AssertionError, match=f"(?s){report}"):
        checkReplay(recording, kind)


def test_each_load_of_the_code_begins_a_recording_that_stands_alone(tmp_path):
    with start(tmp_path) as server:
        ada = server.join("Ada")
        for change in (server.reload, server.restart, lambda: None):
            ada.call("roll")
            server.advance(2)
            change()
            ada.resume()
    assert len(recordings(tmp_path)) == 3
    for file in recordings(tmp_path):
        assert [turn.name for turn in readRecording(file)[1]].count("roll") == 1
        checkReplay(file, Dice)


def test_nothing_is_recorded_unless_the_zone_says_so(tmp_path):
    with start(tmp_path, record=False) as server:
        server.join().call("roll")
    assert list(tmp_path.iterdir()) == []


def test_recordings_keep_within_their_limits_and_still_replay(tmp_path):
    with start(tmp_path, limits={"maxRecordingBytes": 3000, "maxRecordingsBytes": 10_000}) as server:
        ada = server.join()
        for _ in range(6):
            for _ in range(20):
                ada.call("roll")
            server.advance(4)
            server.reload()
    sizes = [file.stat().st_size for file in recordings(tmp_path)]
    assert sizes and max(sizes) <= 3000 and sum(sizes) <= 10_000
    assert not any(file.name.endswith("-1.replay") for file in recordings(tmp_path))
    for file in recordings(tmp_path):
        checkReplay(file, Dice)


def test_a_folder_that_cannot_be_written_does_not_stop_the_game(tmp_path, caplog):
    (tmp_path / "recordings").write_text("in the way")
    with start(tmp_path) as server:
        ada = server.join()
        server.advance(2)
        assert ada.call("roll") > 0
    assert caplog.text.count("cannot be written") == 1


def test_a_damaged_length_is_not_taken_for_a_crash(recording):
    content = bytearray(recording.read_bytes())
    content[24 + int.from_bytes(content[20:24])] = 0xFF
    recording.write_bytes(content)
    with pytest.raises(RecordingError, match="damaged: the length"):
        checkReplay(recording, Dice)


def test_a_recording_that_a_crash_cut_short_replays_up_to_there(recording):
    whole = len(readRecording(recording)[1])
    recording.write_bytes(recording.read_bytes()[:-5])
    assert len(readRecording(recording)[1]) == whole - 1
    checkReplay(recording, Dice)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a recording"),
        (b"Reynard recording 2\n", "newer release"),
        (b"Reynard recording 1\n\0\0\0\1x", "damaged"),
    ],
)
def test_a_file_that_is_no_recording_is_explained(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(RecordingError, match=cause):
        checkReplay(tmp_path / "file", Dice)


@given(*[st.lists(st.sampled_from(b"ab")).map(bytes)] * 2)
def test_an_edit_turns_any_state_into_any_other(old, new):
    assert applyEdit(old, editBetween(old, new)) == new


def test_recordings_are_private_and_earlier_ones_are_made_so(tmp_path):
    class Quiet(RoomExtension):
        pass

    (folder := tmp_path / "recordings").mkdir()
    (earlier := folder / "earlier.replay").touch()
    folder.chmod(0o755)
    earlier.chmod(0o644)
    with MemoryServer(Quiet, record=True, data=tmp_path) as server:
        server.join()
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600, 0o600]
