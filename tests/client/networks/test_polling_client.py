TICKING = """
from reynard import RoomExtension, command

class Game(RoomExtension):
    def start(self):
        self.api.every(0.1, self.tick)

    def tick(self):
        self.api.broadcast("tick", None)

    @command
    def echo(self, user, text: str):
        return text
"""


def test_a_send_that_gets_no_response_is_tried_again_in_a_lively_room(serveGame, node):
    script = """
    const client = await connect(url, { transport: "polling", heartbeatInterval: 2, connectTimeout: 4 });
    await client.login("z");
    const [room, realFetch] = [await client.joinMe(), fetch];
    globalThis.fetch = (address, options) => {
      if (!address.endsWith("send")) return realFetch(address, options);
      globalThis.fetch = realFetch;
      return new Promise((_, reject) => options.signal.addEventListener("abort", reject));
    };
    report([await Promise.race([room.call("echo", ["hi"]), pause(30, "still waiting")]), client.status]);
    """
    assert node(serveGame(TICKING, heartbeatInterval=0.5, heartbeatTimeout=12), script) == ["hi", "connected"]


def test_a_gateways_page_in_place_of_one_response_does_not_end_the_session(serveGame, node):
    script = """
    const client = await connect(url, { transport: "polling" });
    await client.login("z");
    const [room, realFetch] = [await client.joinMe(), fetch];
    await new Promise((intercepted) => {
      globalThis.fetch = async (address, options) => {
        if (!address.endsWith("receive")) return realFetch(address, options);
        globalThis.fetch = realFetch;
        intercepted();
        return new Response("<!doctype html>\\n<title>Sign in to the Wi-Fi</title>\\n");
      };
    });
    // Only a later poll can bring the answer.
    await room.call("echo", ["hi"]).catch(() => {});
    report([client.status, client.closeReason?.message ?? null]);
    """
    assert node(serveGame(TICKING), script) == ["connected", None]


def test_small_messages_are_not_batched_into_one_that_is_too_large(serveGame, node):
    script = """
    const outcomes = {};
    for (const transport of ["websocket", "polling"]) {
      const client = await connect(url, { transport });
      await client.login("z");
      const room = await client.joinMe();
      await Promise.allSettled(Array.from({ length: 40 }, () => room.call("echo", ["hi"])));
      outcomes[transport] = client.closeReason?.message ?? client.status;
    }
    report(outcomes);
    """
    assert node(serveGame(TICKING, maxMessageBytes=2048), script) == {"websocket": "connected", "polling": "connected"}


def test_a_close_behind_a_send_that_gets_no_response_still_leaves(serveGame, node):
    script = """
    // The send must not time out, or the close would no longer be behind it.
    const [client, other] = [await connect(url, { transport: "polling", connectTimeout: 600 }), await connect(url)];
    for (const each of [other, client]) await each.login("z"), await each.joinMe();
    const realFetch = fetch;
    await new Promise((hanging) => {
      globalThis.fetch = (address, options) =>
        address.endsWith("send")
          ? new Promise((_, reject) => (options.signal.addEventListener("abort", reject), hanging()))
          : realFetch(address, options);
      client.send("echo", ["hi"]);
    });
    other.on("userLeft", () => report("left"));
    await client.close();
    report(await pause(15, "still seated"));
    """
    assert node(serveGame(TICKING), script) == "left"
