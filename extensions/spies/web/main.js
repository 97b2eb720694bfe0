// Logs in, and shows the hall, the briefing or the match, as the server's view says.

import { connect, resume, showAnnouncements } from "../reynard.js";
import { mountBriefing } from "./briefing.js";
import { mountChat } from "./chat.js";
import { ServerClock } from "./clock.js";
import { $, quoted, toast } from "./dom.js";
import { openDoor } from "./door.js";
import { mountHall } from "./hall.js";
import { Match } from "./match.js";
import { hasTabStorage, remember } from "./saved.js";

const ZONE = location.pathname.split("/").map(decodeURIComponent).at(-2);
const clock = new ServerClock();
let match = null;

function show(screen) {
  for (const id of ["door", "hall", "briefing", "match"]) $(id).hidden = id !== screen;
  $("inside").hidden = screen === "door";
  $("planCard").hidden = screen !== "match";
  $("logOut").hidden = screen !== "hall";
  $("exitGame").hidden = screen === "door" || screen === "hall";
  if (screen === "match") return;
  $("leaving").close();
  match?.end();
  match = null;
}

function showDoor(problem) {
  show("door");
  $("status").replaceChildren();
  openDoor(enter, problem);
}

function explainEnd(reason) {
  if (reason?.code !== "noSession") return reason?.message;
  const ended = "Your session ended while you were offline.";
  return match?.isRated ? `${ended} If the match went on without you, it counts as a loss.` : ended;
}

async function playIn(room, client) {
  const brief = mountBriefing(client, room);
  const leave = () => room.call("exitGame").catch(toast);
  $("forfeit").onclick = leave;
  $("exitGame").onclick = () => (room.state?.match?.names.length > 1 ? $("leaving").showModal() : leave());
  const layout = await fetchLayout(room);
  if (!room.joined) return;
  room.onState((view) => {
    if (!view.match) {
      show("briefing");
      return brief(layout);
    }
    show("match");
    if (match?.id === view.match.id) return match.update(view.match);
    match?.end();
    match = new Match(room, layout, clock, view.match);
    clock.set(client).catch(toast);
  });
}

async function fetchLayout(room) {
  try {
    return await room.call("getMap");
  } catch (refusal) {
    if (refusal.code === "outcomeUnknown") return fetchLayout(room);
    if (room.joined) throw refusal;
  }
}

async function settleIn(client) {
  const gameRoom = () => [...client.rooms.values()].find((room) => room.isGame);
  const refreshHall = mountHall(client);
  let rating = null;

  function showStatus() {
    const isAway = client.status !== "connected";
    $("status").className = isAway ? "trouble" : "";
    $("status").replaceChildren(...(isAway ? ["Reconnecting…"] : [quoted(client.user.name), rating === null ? "" : ` · ${rating}`]));
  }

  function showHall() {
    show("hall");
    refreshHall().catch(toast);
  }

  // Also after a restart of the server, which keeps the games but not the hall.
  async function arrive() {
    await Promise.all([client.joinMe(), clock.set(client)]);
    // The first joinMe of a login that has taken a seat over does nothing.
    if ([...client.rooms.values()].every((room) => room.isGame)) await client.joinMe();
    if (!gameRoom()) showHall();
    ({ rating } = await client.getRating());
    showStatus();
  }

  mountChat(client);
  client.on("roomJoined", (_, room) => room.isGame && playIn(room, client).catch(toast));
  client.on("roomLeft", ({ reason }, room) => room?.isGame && reason !== "loggedOut" && showHall());
  // A match waits for its players longer than the hall does.
  client.on("roomLeft", ({ reason }, room) => reason === "lost" && !room?.isGame && arrive().catch(toast));
  showAnnouncements(client);
  client.on("reset", () => arrive().catch(toast));
  client.on("ratingChanged", (standing) => {
    rating = standing.rating;
    showStatus();
  });
  client.onMessage("kicked", () => toast({ message: "The host has put you out of the game." }));
  client.on("statusChanged", (status) => {
    // A computer that has slept has lost count of the time too.
    if (status === "connected") clock.set(client).catch(toast);
    if (status !== "closed") return showStatus();
    // No login by itself, which would take the spy from a device where the player has carried on.
    showDoor(explainEnd(client.closeReason));
  });
  $("logOut").onclick = async () => {
    remember("account", null);
    if (client.token) await client.revokeToken({ token: client.token }).catch(toast);
    client.close();
  };
  showStatus();
  if (gameRoom()) playIn(gameRoom(), client).catch(toast);
  await arrive().catch(toast);
}

async function signIn(client, { nick, password, token }) {
  if (token) return client.login(ZONE, "", { token });
  try {
    await client.register(ZONE, nick, password);
  } catch (refusal) {
    // A zone may be closed to newcomers, or have raised its shortest password.
    if (!["nameTaken", "notAllowed", "badPassword", "tooManyAttempts"].includes(refusal.code)) throw refusal;
    await client.login(ZONE, nick, { password }).catch((second) => {
      if (second.code !== "wrongPassword") throw second;
      throw refusal.code === "nameTaken" ? new Error("That name is taken, and this is not its password.") : refusal;
    });
  }
}

// Connects only now, because the server closes a connection that is slow to log in.
async function enter(credentials) {
  const field = document.activeElement;
  $("door").inert = true;
  $("status").textContent = "Connecting…";
  let client;
  try {
    client = await connect({ surviveReload: true });
    await signIn(client, credentials);
  } catch (error) {
    client?.close();
    if (error.code === "badToken") remember("account", null);
    showDoor(error.code === "badToken" ? "Please log in again." : error.message);
    // An inert form loses the cursor, and the player is about to type again.
    if (document.hasFocus()) field.focus();
    return;
  }
  $("doorForm").reset();
  remember("account", { name: client.user.name, token: client.token });
  await settleIn(client);
}

// In a frame, the link would put the list of games where the embedding site wants this one.
if (window.top !== window) $("home").removeAttribute("href");
$("showRules").onclick = () => $("rules").showModal();
for (const button of document.querySelectorAll("[data-close]")) button.addEventListener("click", () => button.closest("dialog").close());

// A client that cannot store its session ends it with the page. This leaves the spy for the next login to take over.
if (!hasTabStorage()) addEventListener("pagehide", (event) => match && event.stopImmediatePropagation());

const resumed = await resume();
if (resumed) settleIn(resumed);
else showDoor();
