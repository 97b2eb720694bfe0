// The people in the room, and what they say.

import { $, button, element } from "./dom.js";

const KEPT_LINES = 200;

function addLine(className, ...parts) {
  const log = $("log");
  log.append(element("li", className, ...parts));
  if (log.children.length > KEPT_LINES) log.firstChild.remove();
  log.scrollTop = log.scrollHeight;
}

// Apart from the log, so that it is still there when the room or the session has gone.
function showUnsent(text, { code, message }) {
  const verdict = code === "outcomeUnknown" ? "Perhaps not sent: " : "Not sent: ";
  const reason = !["outcomeUnknown", "connectionClosed"].includes(code) && message && ` (${message})`;
  $("unsent").append(element("li", "", verdict, element("bdi", "", text), reason));
}

export function openChat(room, onName) {
  const nameButton = ({ name }) => button("link", () => onName(name), name);

  function showPeople() {
    const people = [...room.users.values()].filter((user) => !user.isBot);
    $("people").replaceChildren(...people.map((user) => element("li", "", nameButton(user), user.isSpectator && " (watching)")));
  }

  // What was meant for one room must not go to another.
  if ($("text").value && $("chatTitle").textContent !== room.name) {
    showUnsent($("text").value, {});
    $("text").value = "";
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
    const text = $("text").value;
    $("text").value = "";
    if (!text.trim()) return;
    $("unsent").replaceChildren();
    room.publicMessage(text).catch((refusal) => showUnsent(text, refusal));
  };
}
