// Joins the hall, the table and the chat to the kit's login.

import { $, action, button, complain, element, fill, onClient, onRoom, page, quoted } from "../reynard-kit.js";
import { openHall } from "./hall.js";
import { showProfile } from "./profile.js";
import { openTable } from "./table.js";
import { drawRow } from "./tiles.js";

const drawName = ({ name }) => button(quoted(name), () => showProfile(name), "link");

function showPeople({ room } = page.client) {
  const people = [...(room?.users.values() ?? [])].filter((user) => !user.isBot);
  $("chatTitle").textContent = room?.name ?? "";
  fill($("people"), ...people.map((user) => element("li", "", drawName(user), user.isSpectator && " (watching)")));
}

onClient((client) => {
  const goToHall = () => client === page.client && !client.room && client.joinMe().catch(complain);
  $("me").textContent = client.user.name;
  $("idled").hidden = true;
  goToHall();
  showPeople();
  return [
    ...["roomJoined", "userEntered", "userLeft", "userSwitched", "reset"].map((event) => client.on(event, () => showPeople(client))),
    client.on("roomLeft", ({ reason }) => {
      // A notice is not enough: whoever idled is not looking.
      $("idled").hidden = reason !== "idle";
      // After a reset, the rooms that the user is still in follow this event.
      if (reason !== "moved") setTimeout(goToHall);
    }),
  ];
});
onClient(openHall);
onRoom(openTable);

document.querySelector("reynard-chat").drawName = drawName;
$("logOut").onclick = action(() => document.querySelector("reynard-login").logOut());
$("leave").onclick = action(() => page.room && page.client.leaveRoom());
$("me").onclick = action(() => showProfile(page.client.user.name));
$("showRules").onclick = () => $("rules").showModal();

for (const sample of document.querySelectorAll("[data-tiles]")) {
  sample.append(...sample.dataset.tiles.split("|").map((group) => drawRow(group.split(" ").map(Number))));
}
