// The people in the room, and what they say.

import { $, attempt, button, element } from "./dom.js";

const KEPT_LINES = 200;

function addLine(className, ...parts) {
  const log = $("log");
  log.append(element("li", className, ...parts));
  if (log.children.length > KEPT_LINES) log.firstChild.remove();
  log.scrollTop = log.scrollHeight;
}

export function openChat(room, onName) {
  const nameButton = ({ name }) => button("link", () => onName(name), name);

  function showPeople() {
    const people = [...room.users.values()].filter((user) => !user.isBot);
    $("people").replaceChildren(...people.map((user) => element("li", "", nameButton(user), user.isSpectator && " (watching)")));
  }

  $("chatTitle").textContent = room.name;
  $("log").replaceChildren();
  showPeople();
  for (const event of ["userEntered", "userLeft", "userSwitched", "reset"]) room.on(event, showPeople);
  room.on("publicMessage", ({ user, text }) => addLine("", nameButton(user), " ", text));
  if (room.isGame) {
    room.on("userEntered", (user) => user.isBot || addLine("note", `${user.name} has come.`));
    room.on("userLeft", (user) => user.isBot || addLine("note", `${user.name} has left.`));
  }
  $("say").onsubmit = (event) => {
    event.preventDefault();
    if ($("text").value.trim()) attempt(room.publicMessage($("text").value));
    $("text").value = "";
  };
}
