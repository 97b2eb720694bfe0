// Moves between the home screen and a game, and gets the seat back when the session has ended.

import { $ } from "./dom.js";
import { showConnection, showView } from "./game.js";
import { Link } from "./link.js";
import { showGames } from "./list.js";
import * as saved from "./saved.js";
import { drawTile } from "./tiles.js";

const STATUS_TEXT = {
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "Reconnecting…",
  closed: "Disconnected",
};
const LIST_PAGE = 50;

const link = new Link({ onStatus, onRoom });
let room = null;
let errands = Promise.resolve();

// One at a time, since each may have to log in.
function run(errand) {
  errands = errands.then(async () => {
    $("home").ariaBusy = true;
    try {
      await errand();
    } catch (error) {
      const problem = error.code === "connectionFailed" ? "The server can't be reached. Try again in a moment." : error.message;
      if (error.code === "noSuchGame" || error.code === "wrongTicket") goHome(problem);
      else if ($("game").hidden) showHome(problem);
      else showOffline(problem);
    }
    $("home").ariaBusy = false;
  });
}

function onStatus(status, reason) {
  $("status").dataset.status = status;
  $("status").textContent = STATUS_TEXT[status] ?? STATUS_TEXT.connecting;
  showConnection(status);
  if (status !== "closed") return;
  if ($("game").hidden) return reason?.code === "noSession" && listGames();
  // A tab that has lost the seat to another must not take it back unasked.
  if (!$("offline").hidden) return;
  if (reason?.code === "noSession") open(saved.current.get());
  else if (reason?.code === "kicked" || reason?.code === "banned") showOffline(reason.message);
  else showOffline("The connection is lost. Your game is safe.");
}

function onRoom(joined) {
  room = joined;
  let isFirst = true;
  joined.onState((view) => {
    if (!view || joined !== room) return;
    if (isFirst) enter({ number: view.number, ticket: view.ticket });
    isFirst = false;
    showView(joined, view);
  });
  joined.on("roomLeft", ({ reason }) => {
    if (joined !== room || reason === "moved" || $("game").hidden) return;
    if (reason === "destroyed") return goHome("That game has been ended.");
    showConnection($("status").dataset.status);
    showOffline(reason === "left" ? "You have opened this game somewhere else." : "You are no longer at the table.");
  });
}

function enter(claim) {
  saved.keep(claim);
  saved.current.set(claim);
  history.replaceState(null, "", location.pathname);
  showInvited(null);
  $("home").hidden = $("offline").hidden = true;
  $("game").hidden = $("leave").hidden = false;
}

function showOffline(problem) {
  $("offline").hidden = false;
  $("offlineReason").textContent = problem;
}

function showHome(problem) {
  saved.current.set(null);
  document.title = "Scramble";
  $("game").hidden = $("leave").hidden = true;
  // Without their details at first, so that the games are there even if the server is not.
  if ($("home").hidden) showGames(saved.claims.get().map((claim) => ({ claim })), { open, end });
  $("home").hidden = false;
  $("homeError").textContent = problem;
  if (problem) $("homeError").scrollIntoView({ block: "nearest" });
}

function goHome(problem = "") {
  // A failure means that the room has been left already, with the session.
  if (room?.joined) room.leave().catch(() => {});
  room = null;
  showHome(problem);
  listGames();
}

function listGames() {
  const claims = saved.claims.get();
  run(async () => {
    const summaries = [];
    for (let at = 0; at < claims.length; at += LIST_PAGE) {
      summaries.push(...(await link.call("describeGames", { games: claims.slice(at, at + LIST_PAGE) })));
    }
    const games = claims.map((claim, index) => ({ claim, summary: summaries[index] }));
    for (const { claim, summary } of games) if (!summary) saved.forget(claim);
    showGames(games.filter(({ summary }) => summary), { open, end });
  });
}

function open(claim) {
  run(() => link.call("returnToGame", claim));
}

function end(claim) {
  if (!confirm(`End game ${claim.number} for both players? This cannot be undone.`)) return;
  run(async () => {
    await link.call("endGame", claim);
    saved.forget(claim);
    listGames();
  });
}

function takeSeat(command, data) {
  const nick = $("nick").value.trim();
  saved.nick.set(nick);
  run(async () => {
    if (room?.joined) return; // A second click.
    try {
      saved.keep(await link.call(command, data, nick));
    } catch (error) {
      const claim = saved.claims.get().find(({ number }) => number === data.number);
      if (error.code !== "gameFull" || !claim) throw error;
      await link.call("returnToGame", claim);
    }
  });
}

$("playBot").onclick = () => takeSeat("newGame", { againstBot: true });
$("create").onsubmit = (event) => {
  event.preventDefault();
  takeSeat("newGame", { password: $("newPassword").value });
};
$("join").onsubmit = (event) => {
  event.preventDefault();
  takeSeat("joinGame", { number: Number($("number").value), password: $("password").value });
};
$("leave").onclick = () => goHome();
$("rejoin").onclick = () => open(saved.current.get());
$("showRules").onclick = () => $("rules").showModal();

for (const sample of document.querySelectorAll(".sample")) {
  sample.append(...sample.dataset.tiles.split(" ").map((tile) => drawTile(Number(tile))));
}

function showInvited(number) {
  $("number").value = number ?? "";
  $("playBot").classList.toggle("primary", !number);
  $("join").querySelector("button").classList.toggle("primary", Boolean(number));
}

function start() {
  const invitedTo = location.hash.match(/^#(\d{6})$/)?.[1];
  $("nick").value = saved.nick.get();
  showInvited(invitedTo);
  const claim = invitedTo ? null : saved.current.get();
  if (claim) open(claim);
  else goHome();
}

addEventListener("hashchange", start);
start();
