"""The JavaScript client gives out a page of rooms before the changes that follow it."""

EMPTY = """
from reynard import RoomExtension

class Game(RoomExtension):
    pass
"""


def test_a_page_of_rooms_comes_before_a_change_in_the_same_response(serveGame, node):
    script = """
    const [client, other] = [await connect(url, { transport: "polling" }), await connect(url)];
    for (const each of [other, client]) await each.login("z");
    await other.getRoomList({ watch: true });
    const changeFor = (watcher) => new Promise((resolve) => watcher.on("roomListChanged", resolve));
    const [order, realFetch, gate, sent] = [[], fetch, changeFor(other), new EventTarget()];
    globalThis.fetch = async (address, options) => {
      if (address.endsWith("receive")) await gate;
      return realFetch(address, options).finally(() => sent.dispatchEvent(new Event(address.split("/").at(-1))));
    };
    const untilSent = () => new Promise((resolve) => sent.addEventListener("send", resolve));
    // Uses up the poll that is under way.
    await Promise.all([untilSent(), client.request("ping")]);
    client.on("roomListChanged", () => order.push("change"));
    const page = client.getRoomList({ watch: true }).then(() => order.push("page"));
    await untilSent();
    await Promise.all([page, changeFor(client), other.joinMe()]);
    report(order);
    """
    assert node(serveGame(EMPTY), script) == ["page", "change"]


def test_a_page_of_rooms_comes_before_a_change_that_a_socket_gets_in_the_same_read(serveGame, node):
    script = """
    const client = await connect(url);
    await client.login("z");
    const order = [];
    const changed = new Promise((resolve) => client.on("roomListChanged", () => resolve(order.push("change"))));
    const page = client.getRoomList({ watch: true }).then(() => order.push("page"));
    const joined = client.joinMe();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
    await Promise.all([page, changed, joined]);
    report([client.transport, ...order]);
    """
    assert node(serveGame(EMPTY, roomListInterval=0.01), script) == ["websocket", "page", "change"]
