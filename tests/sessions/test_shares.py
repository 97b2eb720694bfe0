"""One address gets a share of the server, never all of it."""

import asyncio

import pytest

from reynard import RoomExtension, ZoneExtension, command, route
from reynard.core.limits.buffers import weightOf
from reynard.core.limits.work import Payer
from reynard.core.requests import Call
from reynard.features.accounts.fairqueue import FairQueue
from support.checks import oneZone, refused

SCHOOL, HOME = "192.0.2.1", "198.51.100.1"


class Lobby(ZoneExtension):
    @command
    async def wait(self, user, ballast=None):
        await asyncio.sleep(10)

    @command
    def keep(self, user, name: str):
        self.api.createRoom(name)

    @command
    def tell(self, user, name: str, size: int):
        self.api.sendResponse("news", "x" * size, self.zone.findUser(name))

    @command
    async def ban(self, user, address: str):
        await self.api.moderation.ban(address=address)

    @route("hello")
    def hello(self, request):
        return "Hello"


@pytest.fixture
def start(reynardServer):
    def start(maxUsers=1000, **limits):
        games = {"duel": {"extension": {"use": RoomExtension}}}
        features = {"matchmaking": {"games": games}, "moderation": True, "allowCreateRoom": True}
        return reynardServer(oneZone({"lobby": Lobby}, limits, maxUsers=maxUsers, **features))

    return start


def login(server, address, nick=""):
    client = server.connect(address)
    client.login(nick)
    return client


def test_logging_in_and_dropping_leaves_only_a_share_behind_and_costs_no_game_seat(start, caplog):
    server = start(maxUsersPerAddress=5)
    player = login(server, SCHOOL)
    player.request("quickJoin", {"game": "duel"})
    player.drop()
    for _ in range(50):
        login(server, SCHOOL).drop()
    assert server.zone().userCount == 5
    player.resume()
    for _ in range(4):
        login(server, SCHOOL)
    with refused("tooManyConnections"):
        login(server, SCHOOL)
    assert login(server, HOME).user
    assert "192.0.2.1 is at maxUsersPerAddress" in caplog.text


def test_one_address_fills_a_small_zone_and_half_of_a_large_one(start):
    for maxUsers, part, code in ((30, 30, "zoneFull"), (300, 150, "tooManyConnections")):
        server = start(maxUsers)
        for _ in range(part):
            login(server, "2001:db8::1")
        with refused(code):
            login(server, "2001:db8::2")


def test_rooms_count_against_the_address_whoever_logs_out(start):
    server = start(maxRoomsPerAddress=2)
    client = login(server, SCHOOL)
    client.request("createRoom", {"name": "Brief", "isGame": True})
    client.call("keep", name="Kept")
    client.close()
    again = login(server, SCHOOL)
    with refused("tooManyRooms"):
        again.call("keep", name="Third")
    login(server, HOME).call("keep", name="Theirs")
    server.advance(61)
    again.call("keep", name="Third")


def codesOf(pendings):
    return [each.answers[0].get("error", {}).get("code") if each.answers else "waits" for each in pendings]


def test_waiting_requests_count_by_their_memory(start):
    server = start(maxBufferedBytesPerAddress=8_000_000)
    crowd = [login(server, SCHOOL) for _ in range(10)]
    sent = [[client.send("call", {"ballast": [{}] * 20_000}, cmd="wait") for _ in range(2)] for client in crowd]
    other = login(server, HOME).send("call", {"ballast": [{}] * 20_000}, cmd="wait")
    server.advance(0)
    assert [codesOf(pair) for pair in sent] == [["waits", "busy"]] * 3 + [["busy", "busy"]] * 7
    assert codesOf([other]) == ["waits"]
    server.advance(11)
    assert server.registry.runtime.world.shares.buffers.total == 0


@pytest.mark.parametrize("limit", ["maxBufferedBytes", "maxBufferedBytesPerAddress"])
def test_the_greediest_address_loses_what_is_kept_for_it_first(start, limit):
    server = start(**{limit: 500_000})
    sender, modest = login(server, HOME), login(server, HOME, "Modest")
    greedy = [login(server, SCHOOL, f"Greedy{number}") for number in range(10)]
    for client, size in [(modest, 100_000), *((each, 80_000) for each in greedy)]:
        client.drop()
        sender.call("tell", name=client.user["name"], size=size)
    buffers = server.registry.runtime.world.shares.buffers
    assert 400_000 < buffers.total <= 500_000 + 100_100 * (limit != "maxBufferedBytes")
    assert (modest.resume()["reset"], sum(each.resume()["reset"] for each in greedy) >= 4) == (False, True)
    for client in (modest, *greedy):
        client.close()
    assert buffers.total == 0


def fetchFrom(server, address):
    return server.fetch("/test/hello", address=address).status


def test_routes_have_a_rate_and_heed_bans(start):
    server = start(maxRoutesPerSecond=2)
    statuses = [fetchFrom(server, SCHOOL) for _ in range(25)]
    assert (statuses, fetchFrom(server, HOME)) == ([200] * 21 + [429] * 4, 200)
    server.advance(1)
    assert fetchFrom(server, SCHOOL) == 200
    login(server, HOME).call("ban", address=SCHOOL)
    assert fetchFrom(server, SCHOOL) == 403


def workFor(server, addresses, seconds, cost=0.004):
    """Each address is one connection that always has more to do. Gives the work that each got done."""
    shares, done = server.registry.runtime.world.shares, [0] * len(addresses)
    shares.isMetered = True

    def work(number, payer):
        payer.charge(cost)
        done[number] += cost
        payer.whenFree(lambda: work(number, payer))

    for number, address in enumerate(addresses):
        work(number, Payer(shares, address))
    server.advance(seconds)
    return done


def test_work_is_shared_by_connection_and_by_address(start):
    lone, *crowd = workFor(start(), [HOME, *[SCHOOL] * 20], seconds=20)
    assert lone == pytest.approx(0.5 + 0.1 * 20, rel=0.02)
    assert sum(crowd) == pytest.approx(0.39 * 20, rel=0.04)
    assert max(crowd) - min(crowd) < 0.01


def test_addresses_take_turns_at_hashing_and_the_greediest_is_refused(start):
    server = start(maxQueuedPasswords=10)
    turns, order = FairQueue(server.registry.runtime.world), []

    async def logIn(address):
        async with turns.take(address):
            await asyncio.sleep(1)
            order.append(address)

    tasks = [server.loop.create_task(logIn(address)) for address in [SCHOOL] * 12 + [HOME]]
    server.advance(20)
    assert order == [SCHOOL, SCHOOL, HOME, *[SCHOOL] * 7]
    assert [task.exception().code for task in tasks if task.exception()] == ["busy"] * 3


def test_a_full_zone_gives_up_what_a_crowded_address_has_left_behind(start):
    server = start(maxUsers=20)
    for _ in range(20):
        login(server, SCHOOL).drop()
    assert login(server, HOME).user


def test_what_is_kept_for_somebody_away_counts_after_the_others_have_let_go(start):
    server = start()
    talker, absent = login(server, HOME), login(server, SCHOOL)
    talker.request("createRoom", {"name": "Den"})
    talker.joinRoom("Den"), absent.joinRoom("Den")
    absent.drop()
    for _ in range(10):
        talker.publicMessage("x" * 2000)
    talker.close()
    assert server.registry.runtime.world.shares.buffers.total > 20_000


def test_a_flooders_neighbours_are_not_cut_off_in_their_place(start):
    server = start()
    neighbour, flooder = login(server, SCHOOL), login(server, SCHOOL)
    while flooder.isConnected:
        flooder.send("privateMessage", {"to": neighbour.user["name"], "text": "x"})
        server.advance(0)
    neighbour.privateMessage(neighbour.user["name"], "hi")
    assert neighbour.events("privateMessage")[-1]["text"] == "hi"


def test_only_containers_of_a_request_are_weighed():
    class Typed(int):
        pass

    assert weightOf(Call("c", [Typed(1), Typed])) < 5000
