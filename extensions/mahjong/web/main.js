// Logs in, and moves between the door, the hall and a table.

import { connect, resume, showAnnouncements } from "../reynard.js";
import { openChat } from "./chat.js";
import { setClock } from "./controls.js";
import { $, attempt } from "./dom.js";
import { keepGuestSession, recoverGuestSession } from "./guest.js";
import { openHall } from "./hall.js";
import { showProfile } from "./profile.js";
import { openTable } from "./table.js";
import { drawRow } from "./tiles.js";

const ZONE = "mahjong";
const ACCOUNT = "mahjong.account";

let client = null;
// A client that has closed has forgotten its rooms.
let tableShown = null;

function showScreen(name) {
  tableShown = null;
  document.title = "MahJong";
  document.body.dataset.screen = name;
  $("door").hidden = name !== "door";
  $("hall").hidden = name !== "hall";
  // A table shows itself once its view has come.
  $("table").hidden = true;
  $("chat").hidden = name === "door";
  $("me").hidden = $("logOut").hidden = name !== "hall";
  $("leave").hidden = $("mute").hidden = name !== "table";
  $("urge").hidden = true;
}

function showDoor(problem = "") {
  const account = JSON.parse(localStorage.getItem(ACCOUNT));
  showScreen("door");
  $("idled").hidden = true;
  $("password").oninput();
  $("doorError").textContent = problem;
  $("comeBack").hidden = !account;
  $("comeBack").textContent = `Continue as ${account?.name}`;
  $("comeBack").onclick = () => logIn((fresh) => fresh.login(ZONE, "", { token: account.token }));
}

function enter(room) {
  showScreen(room.isGame ? "table" : "hall");
  $("me").textContent = client.user.name;
  openChat(room, (name) => showProfile(client, name));
  (room.isGame ? openTable : openHall)(client, room);
  if (!room.isGame) return;
  tableShown = room;
  setClock(client);
}

function explainEnd(reason) {
  if (reason?.code !== "noSession") return reason?.message;
  const ended = "Your session ended while you were offline.";
  return tableShown?.state?.mine ? `${ended} Unless you have logged in elsewhere, a bot has taken your seat.` : ended;
}

function adopt(connected) {
  client = connected;
  showAnnouncements(client);
  keepGuestSession(client);
  client.on("roomJoined", (_, room) => enter(room));
  client.on("roomLeft", ({ reason }) => {
    // Not a toast: whoever idled is not looking.
    $("idled").hidden = reason !== "idle";
    // After a reset, the rooms that the user is still in follow this event.
    setTimeout(() => client.user && !client.room && !["moved", "loggedOut"].includes(reason) && attempt(client.joinMe()));
  });
  client.on("statusChanged", (status) => {
    $("offline").hidden = status !== "reconnecting";
    if (status === "connected" && client.room?.isGame) setClock(client);
    if (status === "closed") showDoor(explainEnd(client.closeReason));
  });
}

async function logIn(how) {
  $("door").inert = true;
  try {
    adopt(await connect({ surviveReload: true }));
    const { name } = await how(client);
    if (client.token) localStorage.setItem(ACCOUNT, JSON.stringify({ name, token: client.token }));
    $("password").value = "";
    await client.joinMe();
  } catch (refusal) {
    await client?.close();
    showDoor(refusal.message);
  }
  $("door").inert = false;
}

$("doorForm").onsubmit = (event) => {
  event.preventDefault();
  const [nick, password] = [$("nick").value.trim(), $("password").value];
  if (event.submitter.id === "register") logIn((fresh) => fresh.register(ZONE, nick, password));
  else logIn((fresh) => fresh.login(ZONE, nick, password ? { password } : {}));
};
$("password").oninput = () => ($("enter").textContent = $("password").value ? "Log in" : "Play as a guest");
$("logOut").onclick = async () => {
  if (client.token) {
    localStorage.removeItem(ACCOUNT);
    await attempt(client.revokeToken({ token: client.token }));
  }
  client.close();
};
$("leave").onclick = () => attempt(client.leaveRoom());
$("me").onclick = () => showProfile(client, client.user.name);
$("showRules").onclick = () => $("rules").showModal();

for (const sample of document.querySelectorAll("[data-tiles]")) {
  sample.append(...sample.dataset.tiles.split("|").map((group) => drawRow(group.split(" ").map(Number))));
}

recoverGuestSession();
const resumed = await resume().catch(() => null);
if (resumed) {
  adopt(resumed);
  if (client.room) enter(client.room);
  else attempt(client.joinMe());
} else showDoor();
