// Keeps the parts of the table's screen in step with the view.

import { $, onView, page } from "../reynard-kit.js";
import { showBoard } from "./board.js";
import { setClock, showControls } from "./controls.js";
import { showProfile } from "./profile.js";
import { showResult } from "./result.js";
import { listenForUrges } from "./urge.js";

onView((view, room) => {
  const onSit = (seat) => page.client.call("joinTable", { table: room.id, seat });
  $("table").hidden = false;
  $("table").dataset.step = view.step;
  $("urge").hidden = !view.mine;
  document.title = view.mine?.discards.length ? "Your turn · MahJong" : "MahJong";
  showBoard(view, room.match.seats, { onName: showProfile, onSit });
  showControls(room, view);
  showResult(view);
});

export function openTable(room) {
  const { client } = page;
  setClock(client);
  return [
    listenForUrges(room),
    client.on("statusChanged", (status) => status === "connected" && setClock(client)),
    () => {
      // The next table shows itself once its view has come.
      $("table").hidden = $("urge").hidden = true;
      document.title = "MahJong";
    },
  ];
}
