// The words over the canvas. Names come from other players, so they go in as text.

/** @import { Client, Room } from "../reynard.js" */
/** @import { Leader, View } from "./rules.js" */

import { $, element } from "../reynard-kit.js";

/** @type {(id: string, text: string) => void} */
function show(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

/** @type {(client: Client, room: Room, key: string) => void} */
export function showHud(client, room, key) {
  let fate = "You were popped";
  const refresh = () => {
    /** @type {View | null} */
    const view = room.state;
    const me = view?.blobs[key];
    show("mass", String(me?.mass ?? 0));
    show("ping", client.roundTripTime === null ? "" : `Ping ${Math.round(client.roundTripTime * 1000)} ms`);
    show("fate", view && !me ? fate : "");
  };
  for (const id of ["news", "leaders"]) $(id).replaceChildren();
  refresh();
  room.onState(refresh);
  room.onState("/leaders", (/** @type {Leader[]} */ leaders = []) => {
    const rows = leaders.map(([leader, name, mass]) => element("li", leader === key ? "own" : "", element("span", {}, name), mass));
    $("leaders").replaceChildren(...rows);
  });
  room.onMessage("popped", (/** @type {{ key: string, name: string, by: string }} */ popped) => {
    if (popped.key === key) fate = `${popped.by} got you`;
    refresh();
    $("news").append(element("li", {}, `${popped.by} got ${popped.name}`));
    if ($("news").children.length > 4) $("news").children[0].remove();
  });
}
