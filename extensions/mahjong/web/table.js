// Keeps the parts of the table's screen in step with the view.

import { showBoard } from "./board.js";
import { showControls } from "./controls.js";
import { $, attempt } from "./dom.js";
import { showProfile } from "./profile.js";
import { showResult } from "./result.js";
import { listenForUrges } from "./urge.js";

export function openTable(client, room) {
  const actions = {
    onName: (name) => showProfile(client, name),
    onSit: (seat) => attempt(client.call("joinTable", { table: room.id, seat })),
  };

  function show() {
    const view = room.state;
    if (!view || !room.joined) return;
    const awayNames = [...room.users.values()].filter((user) => user.isAway).map((user) => user.name);
    $("table").hidden = false;
    $("table").dataset.step = view.step;
    $("urge").hidden = !view.mine;
    document.title = view.mine?.discards.length ? "Your turn · MahJong" : "MahJong";
    showBoard(view, awayNames, actions);
    showControls(room, view);
    showResult(view);
  }

  room.onState(show);
  for (const event of ["userAway", "userBack", "reset"]) room.on(event, show);
  listenForUrges(room);
}
