// The two chats: the hall's, and the game's.

import { $, element, onSubmit, quoted, toast } from "./dom.js";

const LINES = 200;

export function mountChat(client) {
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
  onSubmit($("chatForm"), ({ text }) => {
    if (text.value.trim()) roomOf(current)?.publicMessage(text.value).catch(toast);
    text.value = "";
    if (!$("match").hidden) $("scene").focus({ preventScroll: true });
  });
  followGame();
}
