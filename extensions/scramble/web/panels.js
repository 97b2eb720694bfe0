// The words around the table: the scores, whose turn it is, the invitation and a round's result.

import { $ } from "../reynard-kit.js";
import { nameOf, setPoints } from "./tiles.js";

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function showScores(view) {
  for (const [id, seat] of [["me", view.you], ["them", 1 - view.you]]) {
    const player = view.players[seat];
    const [name, score, detail] = $(id).children;
    const isAway = player?.isPresent === false;
    const facts = [id === "me" && "You", isAway && "Away", view.round > 0 && count(player.handSize, "tile")];
    name.textContent = player?.name ?? "Free seat";
    score.textContent = player?.score ?? "";
    detail.textContent = facts.filter(Boolean).join(" · ");
    $(id).classList.toggle("toMove", view.toMove === seat);
    $(id).classList.toggle("away", isAway || !player);
  }
  $("gameNumber").textContent = `Game ${view.number}`;
  $("round").textContent = view.round ? `Round ${view.round} · ${view.poolSize} in the pool` : "";
  $("openingPoints").textContent = view.openingPoints;
}

export function showInvitation({ round, number, hasPassword }) {
  $("invitation").hidden = round > 0;
  for (const id of ["table", "prompt", "rack", "actions"]) $(id).hidden = round === 0;
  const what = hasPassword ? `your password and the number ${number}` : `the number ${number}`;
  $("invitationText").textContent = `Give a friend ${what}, or this link. You can leave, and come back later.`;
  $("link").value = new URL(`#${number}`, location).href;
}

export function showResult({ result, you, players }) {
  const wasHidden = $("result").hidden;
  $("result").hidden = !result;
  if (!result) return;
  const { winner, points, penalties } = result;
  const [title, detail] = $("result").children;
  const opponent = players[1 - you].name;
  const verdict = `${winner === you ? "You win" : `${opponent} wins`} ${count(points, "point")}`;
  const ending = penalties.includes(0) ? "" : "The pool is empty and both passed. ";
  title.textContent = winner === null ? "The round is drawn" : verdict;
  detail.textContent = `${ending}Points left in hand: you ${penalties[you]}, ${opponent} ${penalties[1 - you]}.`;
  $("next").textContent = players[you].isReady ? "Waiting for your opponent…" : "Next round";
  if (wasHidden) $("felt").scrollTop = 0;
}

export function turnText({ toMove, you, players, result }) {
  if (toMove === null) return result ? "The round is over." : "";
  return toMove === you ? "Your turn." : `${players[toMove].name}'s turn.`;
}

export function hintFor(draft, drawn) {
  const { view } = draft;
  const opponent = view.players[1 - view.you];
  if (view.toMove === null) return opponent?.isReady ? `${opponent.name} is ready for the next.` : "";
  if (!draft.isMyTurn) {
    const news = drawn.length ? `You drew a ${nameOf(drawn[0])}. ` : "";
    return opponent.isPresent ? news : `${news}They are away, and the game will keep.`;
  }
  if (draft.isPlayable) return "Press Play when you are done.";
  if (!draft.table.every(setPoints)) return "Each marked set must become a run or a group of three or more.";
  if (draft.laidCount) return `${draft.ownPoints} of the ${view.openingPoints} points that you need to open.`;
  const move = view.lastMove;
  const deed = move && { play: `laid ${count(move.laid.length, "tile")}`, draw: "drew", pass: "passed" }[move.kind];
  const task = draft.hasOpened ? "Lay tiles" : `Lay sets worth ${view.openingPoints} to open`;
  return `${deed ? `${opponent.name} ${deed}. ` : ""}${task}, or ${view.poolSize ? "draw" : "pass"}.`;
}
