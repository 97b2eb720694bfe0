// The list of tables.

import { $, attempt, button, element, redraw } from "./dom.js";
import { showProfile } from "./profile.js";

const REFRESH = 5000;
const CROWD = 20;

function drawTable(client, { table, name, people, spectators }) {
  const bots = 4 - people.length;
  const company = [...people, bots && `${bots} bot${bots > 1 ? "s" : ""}`, spectators && `${spectators} watching`];
  return element(
    "li",
    "",
    element("div", "", element("b", "", name), element("small", "", company.filter(Boolean).join(", "))),
    button("", () => attempt(client.joinRoom(table, { asSpectator: true })), "Watch"),
    bots > 0 && button("", () => attempt(client.call("joinTable", { table })), "Sit down"),
  );
}

export function openHall(client, room) {
  let isAsking = false;

  async function refresh() {
    if (isAsking || !room.joined || client.status !== "connected") return;
    isAsking = true;
    const tables = await attempt(client.call("listTables"));
    isAsking = false;
    if (tables) redraw($("tables"), [client.user, tables], () => tables.map((table) => drawTable(client, table)));
  }

  const timer = setInterval(() => (room.joined && client.status !== "closed" ? refresh() : clearInterval(timer)), REFRESH);
  // Who leaves the hall has usually gone to a table. A crowd would all ask at once, at each departure.
  room.on("userLeft", () => room.users.size < CROWD && refresh());
  refresh();

  $("playNow").onclick = () => attempt(client.call("newTable").then((table) => client.call("ready", {}, { room: table })));
  $("newTable").onclick = () => attempt(client.call("newTable"));
  $("lookUp").onsubmit = (event) => {
    event.preventDefault();
    showProfile(client, $("wanted").value.trim());
  };
}
