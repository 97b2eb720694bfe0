// The two chats: the hall's, and the game's.

import { $, element, onSubmit, quoted } from "./dom.js";

const LINES = 200;

// Apart from the logs, so that it is still there when the game or the session has gone.
function showUnsent(text, { code, message }) {
  const verdict = code === "outcomeUnknown" ? "Perhaps not sent: " : "Not sent: ";
  const reason = !["outcomeUnknown", "connectionClosed"].includes(code) && message && ` (${message})`;
  $("unsent").append(element("li", {}, verdict, quoted(text), reason));
}

export function mountChat(client) {
  const field = $("chatForm").elements.text;
  const channelOf = (room) => (room.isGame ? "game" : "hall");
  const roomOf = (channel) => [...client.rooms.values()].find((room) => channelOf(room) === channel);
  let current;

  function choose(channel) {
    current = channel;
    for (const each of ["hall", "game"]) {
      $(`${each}Tab`).ariaPressed = each === channel;
      $(`${each}Log`).hidden = each !== channel;
    }
    $(`${channel}Tab`).classList.remove("unread");
    $(`${channel}Log`).scrollTop = $(`${channel}Log`).scrollHeight;
  }

  function followGame() {
    // What was meant for one game must not go to everyone.
    if ($("gameTab").ariaPressed === "true" && !roomOf("game") && field.value) {
      showUnsent(field.value, {});
      field.value = "";
    }
    $("gameLog").replaceChildren();
    $("gameTab").hidden = !roomOf("game");
    choose(roomOf("game") ? "game" : "hall");
  }

  client.on("publicMessage", ({ user, text }, room) => {
    const channel = channelOf(room);
    const log = $(`${channel}Log`);
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(element("li", {}, element("b", {}, quoted(user.name)), quoted(text)));
    if (log.children.length > LINES) log.firstChild.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
    if (channel !== current) $(`${channel}Tab`).classList.add("unread");
  });
  for (const event of ["roomJoined", "roomLeft"]) client.on(event, (_, room) => room?.isGame && followGame());
  for (const channel of ["hall", "game"]) $(`${channel}Tab`).onclick = () => choose(channel);
  onSubmit($("chatForm"), () => {
    const [text, room] = [field.value, roomOf(current)];
    if (text.trim()) {
      $("unsent").replaceChildren();
      if (room) room.publicMessage(text).catch((refusal) => showUnsent(text, refusal));
      else showUnsent(text, {});
    }
    field.value = "";
    if (!$("match").hidden) $("scene").focus({ preventScroll: true });
  });
  followGame();
}
