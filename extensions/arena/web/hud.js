// The words over the canvas. Names come from other players, so they go in as text.

/** @import { Client, Room } from "../reynard.js" */
/** @import { Leader, View } from "./rules.js" */

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(tag: string, textContent: string) => HTMLElement} */
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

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
    show("status", client.status === "reconnecting" ? "Reconnecting…" : view && !me ? fate : "");
  };
  for (const id of ["news", "leaders"]) $(id).replaceChildren();
  refresh();
  room.onState(refresh);
  client.on("statusChanged", refresh);
  room.onState("/leaders", (/** @type {Leader[]} */ leaders = []) => {
    const rows = leaders.map(([leader, name, mass]) => {
      const row = element("li", "");
      row.append(element("span", name), String(mass));
      row.classList.toggle("own", leader === key);
      return row;
    });
    $("leaders").replaceChildren(...rows);
  });
  room.onMessage("popped", (/** @type {{ key: string, name: string, by: string }} */ popped) => {
    if (popped.key === key) fate = `${popped.by} got you`;
    refresh();
    $("news").append(element("li", `${popped.by} got ${popped.name}`));
    if ($("news").children.length > 4) $("news").children[0].remove();
  });
}
