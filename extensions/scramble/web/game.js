// The screen of one game: follows the room's view, and sends the player's moves.

import { $, action, notice, onClient, onRoom, onView, page } from "../reynard-kit.js";
import { Board } from "./board.js";
import { Draft } from "./draft.js";
import { hintFor, showInvitation, showResult, showScores, turnText } from "./panels.js";

const draft = new Draft();
const board = new Board(draft, redraw);
let isSending = false;
let drawn = [];

function redraw(problem = null) {
  const { view } = draft;
  // Nothing of the last game shows while this one's view is on its way.
  $("game").hidden = !view || view.ticket !== page.room?.state?.ticket;
  document.title = draft.isMyTurn && !$("game").hidden ? "Your turn · Scramble" : "Scramble";
  if ($("game").hidden) return;
  const { status } = page.client;
  const canSend = status === "connected" && !isSending;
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
}

onView((view) => {
  const before = draft.view;
  const { isSameRound, isSameTurn } = draft.follow(view);
  if (!isSameTurn) {
    const gained = isSameRound ? view.hand.filter((tile) => !before.hand.includes(tile)) : [];
    // A drawn tile stays marked through the opponent's turn, until the player has had one with it.
    drawn = isSameRound && draft.isMyTurn && !gained.length ? drawn : gained;
    board.fresh = [...drawn, ...(view.lastMove?.player === view.you ? [] : (view.lastMove?.laid ?? []))];
    board.letGo();
  }
  redraw();
  if (!isSameTurn && draft.isMyTurn) $("table").querySelector(".fresh")?.scrollIntoView({ block: "nearest" });
});
onRoom(() => () => redraw());
onClient((client) => client.on("statusChanged", () => redraw()));

async function send(command, data = {}) {
  let problem = null;
  isSending = true;
  redraw();
  try {
    await page.room.call(command, { turn: draft.view.turn, ...data });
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

$("play").onclick = action(() => send("play", { table: draft.table }));
$("draw").onclick = action(() => send("draw"));
$("next").onclick = action(() => send("nextRound"));
$("undo").onclick = undo;
$("reset").onclick = edit(() => draft.reset());
$("sort").onclick = edit(() => draft.sort());
$("copy").onclick = action(() => {
  $("link").focus();
  $("link").select();
  // `navigator.clipboard` is missing over plain HTTP.
  notice(document.execCommand("copy") ? "The link is copied." : "Copy the selected link.");
});
addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !$("game").hidden) undo();
});
