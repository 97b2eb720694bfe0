"""A durable turn is all or nothing, with what it writes to the store and to profiles."""

import asyncio

import attrs
import pytest

from reynard import Refusal, RoomExtension, ZoneExtension, command
from reynard.store.errors import UNKNOWN, unavailable
from reynard.testing import MemoryServer, checkReplay
from support.checks import oneZone, refused


@attrs.define
class Match:
    isOver: bool = False
    payouts: int = 0
    version: int = 0


async def addCoins(transaction):
    transaction.put("coins", await transaction.get("coins", 0) + 100)


class Table(RoomExtension[Match]):
    durable = True
    storeName = "bank"

    @command
    def begin(self, user, then: str = ""):
        self.api.after(1, self.settle, then)

    async def settle(self, then: str):
        if then == "leaveFirst":
            self.api.leaveRoom(self.room.users[0], self.room)
        await self.pay(None, then)

    @command
    async def pay(self, user, then: str = ""):
        await self.api.store.transaction(addCoins)
        await asyncio.sleep(0.1)
        self.state.isOver = True
        self.state.payouts += 1
        self.api.broadcast("paid")
        if then == "refuse":
            raise Refusal("no", "No.")
        if then == "io":
            await self.api.io(lambda: None)
        if then in ("destroy", "replace"):
            self.api.destroyRoom(self.room)
        if then == "replace":
            self.api.createRoom(self.room.name)

    @command
    async def add(self, user, then: str = ""):
        coins = await self.api.store.get("coins", 0)
        if then == "io":
            await self.api.io(lambda: None)
        if then == "readAgain":
            await asyncio.sleep(1)
            await self.api.store.list()
        await self.api.store.put("coins", coins + 100)

    @command
    async def destroyThenPay(self, user):
        self.api.destroyRoom(self.room)
        await self.api.store.transaction(addCoins)

    @command
    def forget(self, user, version: int | None = None):
        self.api.store.put("coins", 7, version=version)
        self.state.payouts += 1

    @command
    async def keep(self, user):
        self.state.version = await self.api.store.put("coins", 1, version=self.state.version)

    @command
    async def shuffle(self, user):
        store = self.api.store
        store.put("c", 3), store.delete("a"), store.put("b", 1), store.put("b", 2)
        page = await store.list(limit=2)
        return [await store.get("a"), [(entry.key, entry.value) for entry in page]]

    @command
    def award(self, user, isRefused: bool = False):
        self.api.accounts.addToProfile(user.key, {"wins": 1}, once=str(self.state.payouts))
        self.state.payouts += 1
        if isRefused:
            raise Refusal("no", "No.")

    @command
    def spawnPut(self, user):
        self.api.spawn(self.api.store.put, "coins", 5)

    def view(self, user):
        return self.state.payouts


class Periodic(Table):
    saveInterval = 60


class Bank(ZoneExtension):
    @command
    async def balance(self, user, key: str = "coins"):
        return await self.api.store.get(key, 0)

    async def grant(self, key: str):
        await self.api.accounts.setProfile(key, {"seen": True})
        await self.api.store.put("coins", await self.api.store.get("coins", 0) + 1)

    @command
    def deposit(self, user, key: str, value: int):
        self.api.store.put(key, value)

    @command
    async def inTasks(self, user):
        async with asyncio.TaskGroup() as group:
            group.create_task(self.api.store.put("coins", 1))
            group.create_task(self.api.store.transaction(addCoins))

    @command
    async def wins(self, user):
        return (await self.api.accounts.getProfile(user.key)).get("wins", 0)


def casino(table=Table, tables=1, **keys):
    rooms = {f"T{number}": {"extension": {"use": table}} for number in range(tables)}
    return oneZone({"bank": Bank}, rooms=rooms, accounts=True, **keys)


def seated(server, number=0):
    player = server.login()
    player.joinRoom(f"T{number}")
    return player


def balance(server):
    return server.login().call("balance")


either = pytest.mark.parametrize("table", [Table, Periodic])


@either
@pytest.mark.parametrize("then", ["", "destroy", "leaveFirst"])
def test_a_timer_pays_once_after_whichever_commit_the_crash_falls(reynardServer, table, then):
    server = reynardServer(casino(table, tables=0, matchmaking={"games": {"g": {"extension": {"use": table}}}}))
    player = server.login()
    player.request("quickJoin", {"game": "g"})
    player.call("begin", then=then)
    server.restart()
    store, commit, disks = server.store, server.store.commit, []

    def commitAndCopy(*arguments):
        committed = commit(*arguments)
        disks.append(store.copy(server.loop))
        return committed

    store.commit = commitAndCopy
    server.advance(2)
    assert len(disks) >= 2
    for disk in list(disks):
        server.store = disk
        server.restart(crash=True)
        server.advance(5)
        assert balance(server) == 100


@either
def test_a_crash_within_the_handler_pays_once(reynardServer, table):
    server = reynardServer(casino(table))
    seated(server).call("begin")
    server.restart()
    server.advance(1.05)
    assert balance(server) == 0
    server.restart(crash=True)
    server.advance(2)
    assert (balance(server), server.extension("T0").state.payouts) == (100, 1)


@either
def test_a_refusal_undoes_the_writes(reynardServer, table):
    server = reynardServer(casino(table))
    with refused("no"):
        seated(server).call("pay", then="refuse")
    assert balance(server) == 0


@either
@pytest.mark.parametrize(("name", "arguments"), [("pay", {}), ("add", {}), ("pay", {"then": "destroy"})])
def test_rooms_that_race_for_one_key_all_end_right(reynardServer, table, name, arguments):
    server = reynardServer(casino(table, tables=8))
    players = [seated(server, number) for number in range(8)]
    for pending in [player.send("call", arguments, cmd=name) for player in players]:
        pending.result()
    assert balance(server) == 800
    assert [len(player.messages("paid")) for player in players] == [name == "pay"] * 8


def test_a_command_that_cannot_be_repeated_is_refused_on_a_conflict(reynardServer):
    server = reynardServer(casino(tables=2))
    winner, loser = seated(server, 0), seated(server, 1)
    _, second = (player.send("call", {"then": "io"}, cmd="add") for player in (winner, loser))
    with refused("conflict"):
        second.result()
    assert balance(server) == 100


def test_a_second_read_hides_no_conflict(reynardServer):
    server = reynardServer(casino(tables=2))
    slow, quick = seated(server, 0), seated(server, 1)
    pending = slow.send("call", {"then": "readAgain"}, cmd="add")
    server.advance(0.5)
    quick.call("add")
    pending.result()
    assert balance(server) == 200


class Final(Table):
    @command
    async def settle(self, user):
        async def payPlayers(transaction):
            await addCoins(transaction)
            for player in self.room.players:
                transaction.put(player.name, self.state.payouts + 1)

        await self.api.store.transaction(payPlayers)
        self.state.payouts = 50
        self.api.leaveRoom(user, self.room)

    @command
    async def claim(self, user):
        async def takePrize(transaction):
            isFree = await transaction.get("prize") is None
            transaction.put("prize", await transaction.get("prize", user.name))
            return isFree

        isWinner = await self.api.store.transaction(takePrize)
        await self.api.io(lambda: None)
        return isWinner

    @command
    def rewardLater(self, user, method: str):
        self.api.after(1, getattr(self, method), user.key)

    async def reward(self, key: str):
        await self.api.accounts.addToProfile(key, {"wins": 1}, once="match")
        await self.api.call("bank", "grant", key)

    async def fight(self, key: str):
        await self.api.store.put("coins", await self.api.store.get("coins", 0) + 100)
        await self.api.call("bank", "grant", key)


def test_rooms_that_race_and_then_send_their_players_away_pay_them_all(reynardServer):
    server = reynardServer(casino(Final, tables=3))
    players = [seated(server, number) for number in range(3)]
    for pending in [player.send("call", cmd="settle") for player in players]:
        pending.result()
    assert balance(server) == 300
    assert [players[0].call("balance", key=player.user["name"]) for player in players] == [1, 1, 1]


def test_a_turn_that_was_told_something_no_longer_true_is_refused(reynardServer):
    server = reynardServer(casino(Final, tables=2))
    first, second = [player.send("call", cmd="claim") for player in (seated(server, 0), seated(server, 1))]
    assert first.result() is True
    with refused("conflict"):
        second.result()


def test_a_timer_and_what_it_calls_may_change_one_profile(reynardServer):
    server = reynardServer(casino(Final))
    ada = server.register("Ada")
    ada.joinRoom("T0")
    ada.call("rewardLater", method="reward")
    server.advance(2)
    assert (ada.call("wins"), balance(server)) == (1, 1)


def test_a_timer_that_always_conflicts_with_its_own_call_fails_aloud_and_frees_the_room(reynardServer):
    server = reynardServer(casino(Final))
    ada = server.register("Ada")
    ada.joinRoom("T0")
    ada.call("rewardLater", method="fight")
    server.advance(120)
    assert "conflicted 5 times" in str(server.takeErrors()[0])
    ada.call("add")
    assert balance(server) == 105


def test_timers_fire_again_until_all_have_paid(reynardServer):
    server = reynardServer(casino(tables=25))
    players = [seated(server, number) for number in range(25)]
    for player in players:
        player.call("begin", then="io")
    server.advance(30)
    assert (balance(server), [player.state for player in players]) == (2500, [1] * 25)


def test_writing_after_the_room_is_gone_needs_no_repeat(reynardServer):
    server = reynardServer(casino(tables=3))
    for pending in [player.send("call", cmd="destroyThenPay") for player in [seated(server, n) for n in range(3)]]:
        pending.result()
    assert balance(server) == 300


def test_a_later_room_operation_finds_the_room_destroyed(reynardServer):
    server = reynardServer(casino())
    seated(server).call("pay", then="replace")
    assert (balance(server), server.zone().findRoom("T0").users) == (100, ())


@either
def test_a_plain_handler_writes(reynardServer, table):
    server = reynardServer(casino(table))
    seated(server).call("forget")
    server.restart(crash=True)
    assert (balance(server), server.extension("T0").state.payouts) == (7, 1)


def test_a_failed_write_that_nobody_awaits_undoes_the_turn(reynardServer):
    player = seated(reynardServer(casino()))
    with refused("conflict"):
        player.call("forget", version=99)
    assert player.state == 0


def test_writes_work_from_a_zone_from_tasks_and_from_spawn(reynardServer):
    server = reynardServer(casino())
    player = seated(server)
    player.call("deposit", key="coins", value=3)
    assert balance(server) == 3
    player.call("inTasks")
    assert balance(server) == 101
    player.call("spawnPut")
    server.advance(0)
    assert balance(server) == 5


def test_the_version_that_put_gives_holds_in_later_turns(reynardServer):
    player = seated(reynardServer(casino()))
    for _ in range(3):
        player.call("keep")
    player.call("deposit", key="coins", value=3)
    with refused("conflict"):
        player.call("keep")


def test_a_turn_reads_what_it_has_written(reynardServer):
    player = seated(reynardServer(casino()))
    for key in "ad":
        player.call("deposit", key=key, value=9)
    assert player.call("shuffle") == [None, [["b", 2], ["c", 3]]]


def test_a_profile_commits_with_the_room(reynardServer):
    server = reynardServer(casino())
    ada = server.register("Ada")
    ada.joinRoom("T0")
    with refused("no"):
        ada.call("award", isRefused=True)
    assert ada.call("wins") == 0
    ada.call("award")
    server.restart(crash=True)
    ada.resume()
    assert (ada.call("wins"), ada.state) == (1, 1)


def test_a_timer_that_meets_an_outage_pays_afterwards(reynardServer):
    server = reynardServer(casino())
    player = seated(server)
    player.call("begin")
    server.store.isFailing = True
    server.advance(10)
    with refused("storeUnavailable"):
        player.call("pay")
    server.store.isFailing = False
    server.advance(2)
    assert (balance(server), player.state) == (100, 1)


def test_a_timer_that_is_waiting_for_the_store_outlasts_a_stop(reynardServer):
    server = reynardServer(casino())
    seated(server).call("begin")
    server.store.isFailing = True
    server.advance(3)
    server.restart()
    server.advance(2)
    assert balance(server) == 100


@pytest.mark.parametrize("hasHappened", [True, False])
def test_a_commit_of_unknown_outcome_is_looked_up(reynardServer, hasHappened):
    server = reynardServer(casino())
    player, commit = seated(server), server.store.commit

    def doubtful(namespace, expected, writes, also=None):
        if also is None:
            return commit(namespace, expected, writes)
        if hasHappened:
            commit(namespace, expected, writes, also)
        return server.store._later(unavailable(UNKNOWN))

    server.store.commit = doubtful
    pending = player.send("call", cmd="pay")
    server.advance(5)
    assert ("ok" in pending.answers[0]) is hasHappened
    server.restart(crash=True)
    assert (balance(server), server.extension("T0").state.payouts) == (100 * hasHappened, hasHappened)


def test_what_created_writes_commits_with_the_new_room(reynardServer):
    class Failing(Table):
        async def created(self):
            await self.api.store.transaction(addCoins)
            raise Refusal("no", "No.")

    server = reynardServer(casino(tables=0))
    server.extension("bank").api.createRoom("Doomed", extension=Failing)
    server.advance(1)
    assert (balance(server), server.zone().findRoom("Doomed")) == (0, None)


def test_repeated_turns_replay(tmp_path):
    config = casino(tables=3, record=True)
    with MemoryServer(config, data=tmp_path) as server:
        players = [seated(server, number) for number in range(3)]
        for player in players:
            player.call("forget")
            player.call("begin", then="destroy")
        server.advance(5)
        assert balance(server) == 307
    files = list(tmp_path.glob("recordings/*.replay"))
    assert len(files) == 3
    for file in files:
        checkReplay(file, config)
