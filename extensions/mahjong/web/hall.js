// The ways to a table, and the list of tables.

import { $, button, complain, element, onSubmit, page, redraw } from "../reynard-kit.js";
import { showProfile } from "./profile.js";

const GROUP = "mahjongTables";
const REFRESH = 5000;
const CROWD = 20;

const menu = document.querySelector("reynard-menu");
menu.play = async (client) => client.call("ready", {}, { room: await client.call("newTable") });
menu.create = (client) => client.call("newTable");
menu.drawRoom = (room) => `Back to your seat at ${room.name}`;
onSubmit($("lookUp"), () => showProfile($("wanted").value.trim()));

function drawTable(client, { table, name, people, spectators }) {
  const bots = 4 - people.length;
  const company = [...people, bots && `${bots} bot${bots > 1 ? "s" : ""}`, spectators && `${spectators} watching`];
  return element(
    "li",
    "",
    element("div", "", element("b", "", name), element("small", "", company.filter(Boolean).join(", "))),
    button("Watch", () => client.joinRoom(table, { asSpectator: true })),
    bots > 0 && button("Sit down", () => client.call("joinTable", { table })),
  );
}

export function openHall(client) {
  let [tables, kept, isAsking, isStale] = [[], [], false, false];
  const draw = () => redraw($("tables"), [client.user?.id, tables], () => tables.map((table) => drawTable(client, table)));

  async function refresh() {
    isStale = true;
    if (isAsking) return;
    isAsking = true;
    while (isStale && !page.room && client.status === "connected") {
      isStale = false;
      tables = (await client.call("listTables").catch(complain)) ?? tables;
      draw();
    }
    isAsking = false;
  }

  async function arrive() {
    const isInHall = !page.room;
    // What was listed before a game says nothing of the tables after it.
    tables = [];
    draw();
    refresh();
    await client.getRoomList({ group: GROUP, limit: 1, watch: isInHall });
    if (isInHall) kept = await menu.refresh();
  }

  // No event says that all players of a table have gone away, or that one is back.
  const timer = setInterval(() => document.hidden || refresh(), REFRESH);
  if (client.room) arrive().catch(complain);
  return [
    () => clearInterval(timer),
    client.on("roomJoined", () => arrive().catch(complain)),
    client.on("roomListChanged", ({ removed }) => {
      tables = tables.filter(({ table }) => !removed.includes(table));
      draw();
      if (kept.some(({ id }) => removed.includes(id))) menu.refresh().catch(complain);
      // A crowd would all ask at once, at each change.
      if (client.room?.users.size < CROWD) refresh();
    }),
  ];
}
