// The player's own tiles, and the choices that the view offers.

import { $, action, button, complain, element, redraw } from "../reynard-kit.js";
import { nameAt } from "./seats.js";
import { drawRow, drawTile, without } from "./tiles.js";

const CALLS = { win: "Win", kong: "Kong", pung: "Pung", chow: "Chow", pass: "Pass" };
const PAUSE_IN_RIICHI = 900;

let room, view;
let isChoosingRiichi = false;
let automatic;

// A click that came as the window closed, or as somebody else started the hand: the table shows what happened.
const OVERTAKEN = ["notYourTurn", "alreadyAnswered", "handUnderWay"];
const call = (command, data) => room.call(command, data).catch((refusal) => OVERTAKEN.includes(refusal.code) || complain(refusal));
const send = (command, data) => call(command, { step: view.step, ...data });

const mayAnswer = () => view.phase === "claim" && view.mine?.answer === null && view.turn !== view.mine.seat;
const offered = (kind) => view.mine.offers.filter((offer) => offer.kind === kind);

function describe() {
  const { phase, mine, turn } = view;
  if (view.isPaused) return ["Paused until a player comes back."];
  if (phase === "deal") return [mine ? "Start now, or wait for friends to take the bots' seats." : "The table has not started."];
  if (phase === "score") return [mine && view.seats[mine.seat].isReady ? "Waiting for the others." : "The hand is over."];
  if (phase === "claim") {
    if (mine?.answer && mine.answer.kind !== "pass") return [`You have called ${mine.answer.kind}.`];
    const deed = { discard: "discarded", riichi: "declared riichi with", kong: "made a kong with" }[view.exposedBy];
    return [`${turn === mine?.seat ? "You" : nameAt(view, turn)} ${deed}`, drawTile(view.exposed)];
  }
  if (turn !== mine?.seat) return [`${nameAt(view, turn)} is to play.`];
  if (isChoosingRiichi) return ["Choose the tile to discard with riichi."];
  return [offered("win").length ? "Your hand is complete!" : "Your turn: discard a tile."];
}

function drawOffer({ kind, tile }) {
  const tiles = { chow: [tile, tile + 1, tile + 2], pung: [tile], kong: [tile] }[kind];
  const node = button(CALLS[kind], () => send("move", { kind, tile }), kind === "pass" ? "" : "primary");
  if (tiles) node.append(drawRow(tiles));
  node.dataset.kind = kind;
  return node;
}

function toggleRiichi() {
  isChoosingRiichi = !isChoosingRiichi;
  draw();
}

function drawChoices() {
  const { phase, mine } = view;
  if (!mine || mine.answer) return [];
  if (phase === "deal" || phase === "score") {
    const label = phase === "deal" ? "Start" : view.isMatchOver ? "New match" : "Next hand";
    return [!view.seats[mine.seat].isReady && button(label, () => call("ready"), "primary")];
  }
  return [
    ...mine.offers.filter(({ kind }) => kind !== "riichi").map(drawOffer),
    offered("riichi").length > 0 && button(isChoosingRiichi ? "Cancel" : "Riichi", toggleRiichi, isChoosingRiichi ? "" : "primary"),
    mayAnswer() && (mine.offers.length > 0 || view.isHolding) && drawOffer({ kind: "pass" }),
    mayAnswer() && !view.isHolding && view.seconds.claim > 1 && button("Wait", () => send("hold")),
  ];
}

function drawHand() {
  const { hand, drawn, discards } = view.mine;
  const allowed = isChoosingRiichi ? offered("riichi").map(({ tile }) => tile) : discards;
  const tiles = drawn === null ? hand : [...without(hand, drawn), drawn];
  return tiles.map((tile, at) => {
    const node = drawTile(tile, drawn !== null && at === tiles.length - 1 ? "drawn" : "", "button");
    node.disabled = !allowed.includes(tile);
    node.classList.toggle("barred", node.disabled && allowed.length > 0);
    node.onclick = action(() => send("move", { kind: isChoosingRiichi ? "riichi" : "discard", tile }));
    return node;
  });
}

function drawWaits() {
  const { waits, isFuriten, drawn, hand } = view.mine;
  if (!waits.length || view.phase === "score") return [];
  const lacksYaku = view.phase === "claim" ? mayAnswer() && waits.includes(view.exposed) : waits.includes(drawn);
  const note = isFuriten ? "Furiten: you can win only by drawing." : lacksYaku && !offered("win").length && "No yaku, so no win.";
  return [hand.length % 3 === 2 && drawn === null ? "" : element("span", "", "Waiting for", drawRow(waits), note)];
}

function draw() {
  const { step, mine, seats, isHolding, isPaused } = view;
  const situation = [room.id, step, mine, seats, isHolding, isPaused, isChoosingRiichi];
  redraw($("prompt"), situation, describe);
  redraw($("choices"), situation, drawChoices);
  redraw($("hand"), [mine?.hand, mine?.drawn, mine?.discards, isChoosingRiichi], () => (mine ? drawHand() : []));
  redraw($("waits"), situation, () => (mine ? drawWaits() : []));
  $("controls").classList.toggle("awaited", Boolean(mine?.discards.length || (mayAnswer() && mine.offers.length)));
}

let phaseBegan = 0;

function showClock() {
  const { phase, seconds, mine } = view;
  let limit = phase === "score" ? seconds.score : mine?.discards.length ? seconds.turn : 0;
  if (mayAnswer() && (mine.offers.length || view.isHolding)) limit = view.isHolding ? seconds.hold : seconds.claim;
  for (const animation of $("clock").getAnimations()) animation.cancel();
  if (limit && !view.isPaused) $("clock").animate({ scale: ["1 1", "0 1"] }, 1000 * limit).currentTime = Date.now() - phaseBegan;
}

// After a reload, a drop or a second login, the page has not seen the phase begin.
export async function setClock(client) {
  const elapsed = await client.call("getElapsed").catch(() => null);
  if (elapsed === null) return;
  // After the view that came with the answer has been drawn.
  setTimeout(() => {
    phaseBegan = Date.now() - 1000 * elapsed;
    if (view) showClock();
  });
}

function beginPhase() {
  const { mine } = view;
  isChoosingRiichi = false;
  clearTimeout(automatic);
  if (!mine) return;
  if (mayAnswer() && offered("win").length && !view.isHolding) send("hold");
  if (mine.drawn !== null && view.players[mine.seat].riichiAt !== null && !mine.offers.length) {
    automatic = setTimeout(() => room.joined && send("move", { kind: "discard", tile: mine.drawn }), PAUSE_IN_RIICHI);
  }
}

export function showControls(newRoom, newView) {
  const isNew = newRoom !== room || newView.step !== view.step || newView.mine?.seat !== view.mine?.seat;
  const hasNewLimit = !isNew && view.phase === "discard" && newView.seconds.turn !== view.seconds.turn;
  if (isNew || hasNewLimit || newView.isPaused !== view.isPaused) phaseBegan = Date.now();
  [room, view] = [newRoom, newView];
  if (isNew) beginPhase();
  draw();
  showClock();
}
