// Joins the server, and connects it to the board, the member list and the chat.

import { connect, resume, showAnnouncements } from "/reynard.js";
import { Board } from "./board.js";
import { ChatLog, showMembers } from "./people.js";
import { Picture } from "./picture.js";

const STATUS_TEXT = {
  idle: "Not connected",
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "Reconnecting…",
  closed: "Disconnected",
};
const ERROR_TEXT = {
  nameTaken: "That name is taken. Try another.",
  connectionFailed: "The server can't be reached. Try again in a moment.",
};
const VISIT_KEY = "pixelBoard visit";

const $ = (id) => document.getElementById(id);
const explain = (error) => ERROR_TEXT[error.code] ?? error.message;

const chat = new ChatLog($("chatLog"));
const board = new Board($("board"), {
  isErasing: () => $("tools").querySelector(":checked").value === "erase",
  announce: (text) => ($("cursorText").textContent = text),
});
let client = null;
let gallery = null;
let errorTimer;

// The name and the place, with which to log in again once the session has ended.
let visit = null;

function remember(latest) {
  visit = latest;
  try {
    sessionStorage.setItem(VISIT_KEY, JSON.stringify(visit));
  } catch {
    // Where storage is blocked, a reload starts afresh.
  }
}

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(VISIT_KEY));
  } catch {
    return null;
  }
}

function showStatus(status) {
  $("status").dataset.status = status;
  $("status").textContent = STATUS_TEXT[status] ?? STATUS_TEXT.connecting;
  $("join").disabled = $("rejoin").disabled = status === "connecting";
  // What is drawn or said while reconnecting waits in the client.
  const isSeated = status === "connected" || status === "reconnecting";
  $("waiting").hidden = status !== "reconnecting";
  $("board").inert = !isSeated;
  $("leave").hidden = !isSeated;
  $("move").disabled = status !== "connected";
  for (const control of $("chatForm").elements) control.disabled = !isSeated;
}

function showWelcome(problem) {
  remember(null);
  showStatus("idle");
  $("studio").hidden = true;
  $("welcome").hidden = false;
  $("welcomeError").textContent = problem;
  $("nick").focus();
  $("nick").select();
}

function showStudio() {
  showStatus(client.status);
  $("welcome").hidden = $("offline").hidden = true;
  $("studio").hidden = false;
  $("board").focus({ preventScroll: true, focusVisible: false });
}

function showOffline(problem) {
  showStatus("closed");
  showMembers($("people"), $("seats"), null);
  $("offline").hidden = false;
  $("offlineReason").textContent = problem;
  $("rejoin").focus();
}

function showBoardError(error) {
  if (error.code === "connectionClosed" || error.code === "outcomeUnknown") return;
  $("boardError").textContent = explain(error);
  clearTimeout(errorTimer);
  errorTimer = setTimeout(() => ($("boardError").textContent = ""), 4000);
}

function follow(room) {
  const inGallery = room.group === "gallery";
  const refreshMembers = () => showMembers($("people"), $("seats"), room);
  const greet = (deed) => (user) => {
    chat.note(user, deed);
    refreshMembers();
  };
  remember({ nick: client.user.name, inGallery });
  $("nick").value = client.user.name;
  $("roomName").textContent = room.name;
  $("move").textContent = inGallery ? "Leave Gallery" : "Visit Gallery";
  greet(`joined ${room.name}`)(room.me);
  room.on("userEntered", greet("joined"));
  room.on("userLeft", greet("left"));
  for (const event of ["userAway", "userBack", "reset"]) room.on(event, refreshMembers);
  room.on("publicMessage", ({ user, text }) => chat.say(user, text));

  // Updates that come before the grid are already in it.
  let picture = null;
  const showError = (error) => room.joined && showBoardError(error);
  const fetchGrid = () => room.call("grid").catch(showError);
  room.onMessage("upd", (update) => picture?.confirm(update));
  room.onMessage("grid", (grid) => {
    if (picture) return picture.load(grid);
    picture = new Picture(grid, (update) => room.call("upd", update));
    picture.onError = showError;
    board.show(picture);
    showStudio();
  });
  room.on("reset", fetchGrid);
  fetchGrid();
}

async function takeSeat(inGallery) {
  // By name, which in a cluster means this node's own.
  if (inGallery) await client.joinRoom(gallery.name);
  else await client.call("jme");
}

// Takes charge of a client that has logged in or resumed.
async function enter() {
  const current = client;
  current.on("roomJoined", (_, room) => follow(room));
  current.on("roomLeft", ({ reason }) => reason !== "moved" && reason !== "reset" && current.close());
  showAnnouncements(current);
  current.on("reset", () => current.room ?? takeSeat(false).catch(showBoardError));
  current.on("statusChanged", (status) => {
    const reason = current.closeReason;
    if (status !== "closed") showStatus(status);
    else if (reason?.code === "noSession" && visit) join(visit);
    else if (!visit || $("studio").hidden) showWelcome(reason ? explain(reason) : "");
    else showOffline(reason?.message ?? "You are no longer in the room.");
  });
  if (current.room) follow(current.room);
  gallery = (await current.getRoomList({ group: "gallery" })).rooms.find((room) => room.name === "Gallery");
  $("move").hidden = !gallery;
  // A full gallery is no reason to stay outside.
  if (!current.room && gallery && visit?.inGallery) await takeSeat(true).catch(showBoardError);
  if (!current.room) await takeSeat(false);
}

// Connects only now, because the server closes a connection that is slow to log in.
async function join({ nick }, resumed = null) {
  showStatus("connecting");
  $("welcomeError").textContent = "";
  let attempt = resumed;
  try {
    client = attempt ??= await connect({ surviveReload: true });
    if (!resumed) await attempt.login("pixel", nick);
    await enter();
  } catch (error) {
    if (visit && attempt?.closeReason?.code === "noSession") return; // The next attempt has begun.
    attempt?.close();
    if ($("studio").hidden || error.code === "nameTaken") showWelcome(explain(error));
    else showOffline(explain(error));
  }
}

$("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  join({ nick: $("nick").value.trim() });
});

$("rejoin").addEventListener("click", () => join(visit));

$("move").addEventListener("click", () => takeSeat(!visit.inGallery).catch(showBoardError));

$("leave").addEventListener("click", () => {
  remember(null);
  client.close();
});

$("chatForm").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = $("chatText").value.trim();
  if (!text) return;
  $("chatText").value = "";
  chat.scrollToEnd();
  try {
    await client.publicMessage(text);
  } catch (error) {
    chat.warn(error.code === "outcomeUnknown" ? "That may not have been sent." : `Not sent: ${explain(error)}`);
    $("chatText").value ||= text;
  }
});

visit = recall();
if (visit) {
  $("welcome").hidden = true;
  $("nick").value = visit.nick;
  showStatus("connecting");
  join(visit, await resume());
} else {
  showStatus("idle");
}
