// Gives each login's client to the parts of the page.

import { $, button, onClient, page, quoted } from "../reynard-kit.js";
import { mountAccount } from "./account.js";
import { mountDuel } from "./duel.js";
import { Friends } from "./friends.js";
import { mountInvitations } from "./invitations.js";
import { forget, recall, remember } from "./memory.js";
import { mountModeration } from "./moderation.js";
import { nameOf } from "./names.js";
import { small } from "./parts.js";
import { mountPlay } from "./play.js";
import { mountProfiles } from "./profiles.js";
import { mountRanking } from "./ranking.js";
import { mountRoom } from "./room.js";
import { mountRooms } from "./rooms.js";
import { mountSeat } from "./seat.js";
import { Tabs } from "./tabs.js";

// One object for all logins, because the buttons in the chat's old lines lead through it.
const lobby = { login: document.querySelector("reynard-login"), chat: $("chat"), tabs: new Tabs() };
const { login, chat, tabs } = lobby;

// Its buttons act on a session that has ended, so it cannot stay.
function closeDialog(isReported) {
  const dialog = document.querySelector("dialog[open]");
  if (isReported && dialog?.querySelector("form")) {
    const typed = [...dialog.querySelectorAll("input")].filter(({ type, value }) => type === "text" && value);
    chat.addLine("error", "“", quoted($("dialogTitle").textContent), "” was closed unfinished. ", quoted(typed.map(({ value }) => value).join(", ")));
  }
  dialog?.close();
}

function startAfresh() {
  forget();
  for (const form of $("side").querySelectorAll("form")) form.reset();
  for (const name of ["people", "chat"]) tabs.show(name);
}

chat.drawName = ({ name }) => {
  const member = [...(page.client?.room?.users.values() ?? [])].find((user) => user.name === name);
  return button(nameOf(member ?? { name }), () => lobby.showProfile(name), "bare");
};
chat.accepts = (user) => !lobby.friends.hasBlocked(user);
chat.addEventListener("message", () => tabs.mark("chat"));

login.addEventListener("login", ({ detail: { client, isResumed } }) => {
  const { name, role } = client.user;
  if (recall().name !== name) startAfresh();
  remember({ name, isGuest: role === "guest" });
  closeDialog(true);
  for (const id of ["lobby", "me", "logOut"]) $(id).hidden = false;
  lobby.client = client;
  lobby.friends = new Friends(lobby);
  const parts = [mountProfiles, mountAccount, mountRoom, mountRooms, mountInvitations];
  for (const mount of [...parts, mountPlay, mountDuel, mountRanking, mountModeration]) mount(lobby);
  mountSeat(lobby, !isResumed);
  client.on("announcement", ({ user, text }) => {
    chat.addLine("announcement", small("Announcement", user && " from ", user && quoted(user.name), " "), quoted(text));
  });
});

onClient((client) => () => {
  if (!client.closeReason) forget();
  closeDialog(Boolean(client.closeReason));
});
