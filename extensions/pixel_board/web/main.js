// Joins the server, and connects it to the board, the member list and the chat.

import { connect, resume, showAnnouncements } from "../reynard.js";
import { Board } from "./board.js";
import { ChatForm } from "./chatform.js";
import { ChatLog, showMembers } from "./people.js";
import { Picture } from "./picture.js";
import { load, onLeaving, save } from "./storage.js";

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

const $ = (id) => document.getElementById(id);
const explain = (error) => ERROR_TEXT[error.code] ?? error.message;

const chat = new ChatLog($("chatLog"));
const chatForm = new ChatForm($("chatForm"), chat, explain);
const board = new Board($("board"), {
  isErasing: () => $("tools").querySelector(":checked").value === "erase",
  announce: (text) => ($("cursorText").textContent = text),
});
let client = null;
let gallery = null;
let errorTimer;

// The name and the place, with which to log in again once the session has ended.
let visit = null;

// The room last shown, and its picture. After a reload, `picture` has only `unsent`.
let shown = load("drawing");

function remember(latest) {
  visit = latest;
  save("visit", visit);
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
  // Also during a new login, or the rest of a sentence would be lost with the focus.
  for (const control of $("chatForm").elements) control.disabled = !isSeated && status !== "connecting";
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
  if (document.activeElement !== $("chatText")) $("board").focus({ preventScroll: true, focusVisible: false });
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

// Sends the pixels that the last picture could not. They don't belong on another room's drawing.
function carryOver(last, room, picture) {
  const isSameRoom = last.name === room.name;
  const isWelcome = isSameRoom || (picture.isBlank && last.group === room.group);
  const { unsent } = last.picture;
  const fitting = isWelcome ? unsent.filter(({ x, y }) => picture.contains(x, y)) : [];
  for (const { x, y, on } of fitting) picture.paint(x, y, on);
  const lost = unsent.length - fitting.length;
  if (lost) chat.warn(`${lost === 1 ? "1 pixel" : `${lost} pixels`} that you drew in ${last.name} could not be sent.`);
}

function follow(room) {
  const inGallery = room.group === "gallery";
  const refreshMembers = () => showMembers($("people"), $("seats"), room);
  const greet = (deed) => (user) => {
    chat.note(user, deed);
    refreshMembers();
  };
  remember({ nick: client.user.name, inGallery, roomName: room.name });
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
    if (shown) carryOver(shown, room, picture);
    shown = { name: room.name, group: room.group, picture };
    board.show(picture);
    showStudio();
  });
  room.on("reset", fetchGrid);
  room.on("reset", () => chat.warn("You were disconnected. Messages may be missing."));
  fetchGrid();
}

async function takeSeat(inGallery) {
  // By name, since the list may have several Galleries, and the name leads to the nearest.
  if (inGallery) await client.joinRoom(gallery.name);
  else await client.call("jme");
}

// The last room if it is still there and has a place, or else any.
async function returnToSeat(current) {
  const name = visit?.roomName;
  if (name) {
    try {
      await current.joinRoom(name);
      return chat.warn("You were disconnected. Messages may be missing.");
    } catch (error) {
      if (error.code === "connectionClosed") throw error;
      chat.warn(`You were disconnected, and ${name} ${error.code === "roomFull" ? "is full" : "has closed"}.`);
    }
  }
  await takeSeat(false);
}

// Takes charge of a client that has logged in or resumed.
async function enter() {
  const current = client;
  current.on("roomJoined", (_, room) => follow(room));
  current.on("roomLeft", ({ reason }) => reason !== "moved" && reason !== "reset" && current.close());
  showAnnouncements(current);
  chatForm.use(current);
  current.on("reset", () => current.room ?? returnToSeat(current).catch(showBoardError));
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
  if (!current.room) await returnToSeat(current);
}

// Connects only now, because the server closes a connection that is slow to log in.
async function join({ nick }, resumed = null) {
  showStatus("connecting");
  $("welcomeError").textContent = "";
  let attempt = resumed;
  try {
    client = attempt ??= await connect({ surviveReload: true, rememberGuest: true });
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
  shown = null;
  client.close();
});

onLeaving(() => save("drawing", shown && { ...shown, picture: { unsent: shown.picture.unsent } }));

visit = load("visit");
if (visit) {
  $("welcome").hidden = true;
  $("nick").value = visit.nick;
  showStatus("connecting");
  join(visit, await resume());
} else {
  showStatus("idle");
}
