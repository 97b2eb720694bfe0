// Joins the server, and connects it to the board, the member list and the chat.

import { connect } from "/reynard.js";
import { Board } from "./board.js";
import { ChatLog, showMembers } from "./people.js";
import { Picture } from "./picture.js";

const STATUS_TEXT = { idle: "Not connected", connecting: "Connecting…", connected: "Connected", closed: "Disconnected" };
const ERROR_TEXT = {
  nameTaken: "That name is taken. Try another.",
  connectionFailed: "The server can't be reached. Try again in a moment.",
};
const NAME_STILL_HELD = "That name is in use, perhaps by your lost connection. Wait half a minute, or try another.";

const $ = (id) => document.getElementById(id);
const explain = (error) => ERROR_TEXT[error.code] ?? error.message;

const chat = new ChatLog($("chatLog"));
const board = new Board($("board"), {
  isErasing: () => $("tools").querySelector(":checked").value === "erase",
  announce: (text) => ($("cursorText").textContent = text),
});
let client = null;
let errorTimer;

function showStatus(status) {
  $("status").dataset.status = status;
  $("status").textContent = STATUS_TEXT[status] ?? STATUS_TEXT.connecting;
  $("join").disabled = $("rejoin").disabled = status === "connecting";
  $("board").inert = status !== "connected";
  for (const control of $("chatForm").elements) control.disabled = status !== "connected";
}

function showWelcome(problem) {
  showStatus("idle");
  $("studio").hidden = true;
  $("welcome").hidden = false;
  $("welcomeError").textContent = problem;
  $("nick").focus();
  $("nick").select();
}

function showStudio() {
  showStatus("connected");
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
  if (error.code === "connectionClosed") return;
  $("boardError").textContent = explain(error);
  clearTimeout(errorTimer);
  errorTimer = setTimeout(() => ($("boardError").textContent = ""), 4000);
}

function follow(room) {
  const refreshMembers = () => showMembers($("people"), $("seats"), room);
  const greet = (deed) => (user) => {
    chat.note(user, deed);
    refreshMembers();
  };
  $("roomName").textContent = room.name;
  greet("joined")(room.me);
  room.on("userEntered", greet("joined"));
  room.on("userLeft", greet("left"));
  room.on("publicMessage", ({ user, text }) => chat.say(user, text));

  // Updates that come before the grid are already in it.
  let picture = null;
  room.onMessage("upd", (update) => picture?.confirm(update));
  return (grid) => {
    picture = new Picture(grid, (update) => room.call("upd", update));
    picture.onError = showBoardError;
    board.show(picture);
  };
}

// Connects only now, because the server closes a connection that is slow to log in.
async function join() {
  showStatus("connecting");
  $("welcomeError").textContent = "";
  try {
    client = await connect();
    let showGrid;
    client.on("roomJoined", (_, room) => (showGrid = follow(room)));
    client.onMessage("grid", (grid) => showGrid(grid));
    const user = await client.login("pixel", $("nick").value.trim());
    await client.joinMe();
    await client.call("grid");
    // Coming back keeps a name that the server invented.
    $("nick").value = user.name;
    watchForTheEnd(client);
    showStudio();
  } catch (error) {
    client?.close();
    if ($("studio").hidden) showWelcome(explain(error));
    else if (error.code === "nameTaken") showWelcome(NAME_STILL_HELD);
    else showOffline(explain(error));
  }
}

function watchForTheEnd(seated) {
  seated.on("roomLeft", () => seated.close());
  seated.on("statusChanged", (status) => {
    if (status === "closed") showOffline(seated.closeReason?.message ?? "You are no longer in the room.");
    else showStatus(status);
  });
}

$("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  join();
});

$("rejoin").addEventListener("click", join);

$("chatForm").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = $("chatText").value.trim();
  if (!text) return;
  $("chatText").value = "";
  chat.scrollToEnd();
  try {
    await client.publicMessage(text);
  } catch (error) {
    chat.warn(`Not sent: ${explain(error)}`);
    $("chatText").value ||= text;
  }
});

showStatus("idle");
