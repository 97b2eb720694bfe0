// The room that the user is in: its topic, its members, and its owner's controls.

import { $, action, element } from "../reynard-kit.js";
import { ask } from "./dialogs.js";
import { isModerator, nameOf, runsRoom } from "./names.js";
import { field, item, row, small, textOf, words } from "./parts.js";

const CHANGES = [
  ...["roomJoined", "roomLeft", "roomChanged", "roomVariables", "reset"],
  ...["userEntered", "userLeft", "userAway", "userBack", "userVariables", "roleChanged"],
];

export const sizeField = (value) =>
  field("Places", { name: "size", type: "number", min: 1, max: 1000, required: true, value });

function editTopic(room) {
  // Blank rather than null, because the server's own topics cannot be deleted.
  const save = ({ topic }) => room.setRoomVariables({ topic: topic.value.trim() }, { isPersistent: true });
  const value = textOf(room.variables.topic);
  ask("Change the topic", "Save", save, field("Topic", { name: "topic", maxLength: 200, value }));
}

function manage(room) {
  const save = ({ size, lock }) => room.changeRoom({ maxUsers: size.valueAsNumber, isLocked: lock.checked });
  const lock = element("input", { type: "checkbox", name: "lock", checked: room.isLocked });
  const locking = element("label", { className: "check" }, lock, "Locked: entry by invitation only");
  ask("Manage the room", "Save", save, sizeField(room.maxUsers), locking);
}

export function mountRoom(lobby) {
  const { client, tabs } = lobby;

  function entry(member) {
    const { room } = client;
    const remarks = [
      member === room.me && "you",
      member.id === room.ownerId && "owner",
      isModerator(member) && member.role,
      member.isAway && "away",
    ];
    const lines = words(nameOf(member), small(textOf(member.variables.status)));
    const line = item(row(() => lobby.showProfile(member.name), lines, small(remarks.filter(Boolean).join(", "))));
    line.classList.toggle("away", member.isAway);
    return line;
  }

  function draw() {
    const { room, user } = client;
    $("roomName").textContent = room?.name ?? "No room";
    $("roomFacts").textContent = room ? `${room.userCount} of ${room.maxUsers}${room.isLocked ? ", locked" : ""}` : "";
    $("topic").textContent = textOf(room?.variables.topic);
    $("editTopic").hidden = !room || room.group === "duel";
    $("manageRoom").hidden = !room || !runsRoom(user, room);
    $("people").replaceChildren(...[...(room?.users.values() ?? [])].map(entry));
  }

  for (const event of CHANGES) client.on(event, draw);
  client.on("roomJoined", () => tabs.show("chat"));
  $("editTopic").onclick = action(() => editTopic(client.room));
  $("manageRoom").onclick = action(() => manage(client.room));
  draw();
}
