// The JavaScript client in a cluster. Usage: node clients.mjs SCENARIO TRANSPORT URL [ROOM_ID...]
// It prints what it saw as lines of JSON. test_clients.py has the same scenarios for the Python client.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "../../framework/reynard/client/reynard.js";

const [scenario, transport, url, ...rooms] = process.argv.slice(2);
const report = (value) => console.log(JSON.stringify(value));
const client = await connect(url, { transport, heartbeatInterval: 3600 });
const statuses = [];
client.on("statusChanged", (status) => statuses.push(status));

// The test breaks something in between.
async function ready() {
  report("ready");
  await once(process.stdin.resume(), "end");
}

const scenarios = {
  async tour() {
    await client.login("town");
    const stops = [];
    for (const id of rooms) {
      const joining = client.joinRoom(Number(id));
      client.send("move", ["a"]);
      const calling = client.call("move", ["b"]);
      client.send("move", ["c"]);
      const [room] = await Promise.all([joining, calling]);
      stops.push([(await room.call("read")).moves, room.state, await client.call("pid")]);
    }
    return { stops, statuses };
  },

  async miss() {
    await client.login("town");
    await assert.rejects(client.joinRoom(Number(rooms[0])), { code: "outcomeUnknown" });
    return { moves: await client.call("move", ["late"]), room: client.room.id, statuses };
  },

  async outlive() {
    await client.login("town");
    const room = await client.joinRoom(await client.call("openTable", [client.user.name]));
    await room.call("move", ["before"]);
    const reset = new Promise((resolve) => room.on("reset", resolve));
    await ready();
    await reset;
    await room.call("move", ["after"]);
    return { moves: (await room.call("read")).moves, statuses };
  },

  async arrive() {
    await ready();
    const [, room, pid] = await Promise.all([client.login("town"), client.joinMe(), client.call("pid")]);
    return { room: room.name, pid, statuses };
  },

  async strand() {
    await client.login("town");
    await ready();
    await assert.rejects(client.joinRoom(Number(rooms[0])), { code: "connectionClosed" });
    return { reason: client.closeReason.code, statuses };
  },

  async knock() {
    await ready();
    await assert.rejects(client.login("town"), { code: "connectionClosed" });
    return { reason: client.closeReason.code, statuses };
  },
};

report(await scenarios[scenario]());
await client.close();
// A frozen node never confirms a close, and Node would wait for that.
if (scenario === "outlive") process.exit();
