// The screen of one game: follows the room's view, and sends the player's moves.

import { Board } from "./board.js";
import { $ } from "./dom.js";
import { Draft } from "./draft.js";
import { hintFor, showInvitation, showResult, showScores, turnText } from "./panels.js";

const draft = new Draft();
const board = new Board(draft, redraw);
let room = null;
let status = "connected";
let isSending = false;
let drawn = [];

function redraw(problem = null) {
  const { view } = draft;
  if (!view) return;
  const canSend = status === "connected" && room.joined && !isSending;
  board.draw();
  showScores(view);
  showInvitation(view);
  showResult(view);
  if (status === "reconnecting") problem ??= "Reconnecting… Your game is safe.";
  $("game").dataset.turn = view.turn;
  $("turn").textContent = turnText(view);
  $("hint").textContent = problem ?? hintFor(draft, drawn);
  $("hint").className = problem ? "error" : "";
  $("undo").disabled = $("reset").disabled = !draft.canUndo;
  $("draw").textContent = view.poolSize ? "Draw" : "Pass";
  $("draw").disabled = !canSend || !draft.isMyTurn;
  $("play").disabled = !canSend || !draft.isPlayable;
  $("next").disabled = !canSend || view.players[view.you].isReady;
  document.title = draft.isMyTurn ? "Your turn · Scramble" : "Scramble";
}

export function showView(from, view) {
  const before = draft.view;
  const { isSameRound, isSameTurn } = draft.follow(view);
  room = from;
  if (!isSameTurn) {
    const gained = isSameRound ? view.hand.filter((tile) => !before.hand.includes(tile)) : [];
    // A drawn tile stays marked through the opponent's turn, until the player has had one with it.
    drawn = isSameRound && draft.isMyTurn && !gained.length ? drawn : gained;
    board.fresh = [...drawn, ...(view.lastMove?.player === view.you ? [] : (view.lastMove?.laid ?? []))];
    board.letGo();
  }
  redraw();
  if (!isSameTurn && draft.isMyTurn) $("table").querySelector(".fresh")?.scrollIntoView({ block: "nearest" });
}

export function showConnection(latest) {
  status = latest;
  if (!$("game").hidden) redraw();
}

async function send(command, data = {}) {
  let problem = null;
  isSending = true;
  redraw();
  try {
    await room.call(command, { turn: draft.view.turn, ...data });
  } catch (error) {
    // After a reset, the fresh view shows whether the move was made.
    if (error.code !== "outcomeUnknown") problem = error.message;
  }
  isSending = false;
  redraw(problem);
}

const edit = (change) => () => {
  change();
  board.letGo();
  redraw();
};
const undo = edit(() => draft.undo());

$("play").onclick = () => send("play", { table: draft.table });
$("draw").onclick = () => send("draw");
$("next").onclick = () => send("nextRound");
$("undo").onclick = undo;
$("reset").onclick = edit(() => draft.reset());
$("sort").onclick = edit(() => draft.sort());
$("copy").onclick = () => {
  $("link").select();
  // Where there is no clipboard, as over plain HTTP, the link is at least selected.
  navigator.clipboard?.writeText($("link").value).catch(() => {});
};
addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !$("game").hidden) undo();
});
