// The ways into a game and out of it. The page kit connects and logs in, and a ticket gets the seat back.

import { $, action, complain, explain, notice, onClient, onRoom, onSubmit, onView, page, quoted, saved } from "../reynard-kit.js";
import { Refusal } from "../reynard.js";
import "./game.js";
import { claimFor, keep, note, refreshGames } from "./list.js";
import { drawTile } from "./tiles.js";

const nick = saved("nick", "", { key: "scramble nick" });
// The seat that this tab goes back to after a new login.
const current = saved("current", null, { perTab: true, key: "scramble current" });
let isEntering = false;

const refresh = () => refreshGames(open);
const open = ({ number, ticket }) => enter(() => page.client.call("returnToGame", { number, ticket }));

// One at a time, whichever buttons ask.
async function enter(work) {
  if (isEntering) return;
  isEntering = true;
  $("homeError").textContent = "";
  try {
    await work();
    forgetInvitation();
  } catch (error) {
    if (page.room || !(error instanceof Refusal)) return complain(error);
    $("homeError").textContent = explain(error);
    $("homeError").scrollIntoView({ block: "nearest" });
    await refresh();
  } finally {
    isEntering = false;
  }
}

function takeSeat(command, data) {
  const name = $("nick").value.trim();
  nick.set(name);
  return enter(async () => {
    keep(await page.client.call(command, data));
    if (!name) return;
    await page.room?.setDisplayName(name).catch((error) => {
      if (error.code !== "nameTaken") throw error;
      return page.room?.setDisplayName(`${name} 2`);
    });
  });
}

function leave() {
  current.set(null);
  return page.room?.leave();
}

function showInvited(number) {
  $("number").value = number || "";
  $("playBot").classList.toggle("primary", !number);
  $("join").querySelector("button").classList.toggle("primary", Boolean(number));
}

// Follows an invitation, which for its host leads to their own seat, or else returns to this tab's game.
async function arrive() {
  const invitedTo = Number(location.hash.match(/^#(\d{6})$/)?.[1]);
  const number = invitedTo || current.get()?.number;
  if (invitedTo) showInvited(invitedTo);
  // By its answer, any room that this login has taken over has come too.
  await refresh();
  const claim = claimFor(number);
  if (page.room && page.room.state?.number === number) forgetInvitation();
  else if (claim) await open(claim);
  else if (invitedTo) {
    await leave();
    $("join").scrollIntoView({ block: "nearest" });
  }
}

function forgetInvitation() {
  history.replaceState(null, "", location.pathname + location.search);
  showInvited(null);
}

onClient(() => void arrive().catch(complain));
addEventListener("hashchange", () => page.client && arrive().catch(complain));
addEventListener("focus", () => page.screen === "menu" && refresh().catch(complain));

onView(({ number, ticket, players, you }) => {
  keep({ number, ticket });
  note(ticket, { opponent: players[1 - you]?.name });
  if (current.get()?.ticket !== ticket) current.set({ number, ticket });
});

onRoom((room) => {
  room.onMessage("gameEnded", ({ player }) => {
    const { ticket, players, you } = room.state;
    if (player !== you) note(ticket, { isEndedByOpponent: true });
    notice(player === you ? "You have ended the game." : [quoted(players[player].name), " has ended the game."]);
  });
  room.on("roomLeft", ({ reason }) => {
    if (reason === "moved" || reason === "loggedOut") return;
    if (reason === "left" && current.get()) notice("You have opened this game somewhere else.", { seconds: Infinity });
    if (reason === "kicked") notice("You were put out of the game. Your seat is kept.");
    // Or a tab that has lost the seat to another would take it back unasked.
    current.set(null);
    refresh().catch(complain);
  });
});

$("playBot").onclick = action(() => takeSeat("newGame", { againstBot: true }));
onSubmit($("create"), () => takeSeat("newGame", { password: $("newPassword").value }));
onSubmit($("join"), () => {
  const number = Number($("number").value);
  const own = claimFor(number);
  return own ? open(own) : takeSeat("joinGame", { number, password: $("password").value });
});
$("leave").onclick = action(leave);
$("showRules").onclick = action(() => $("rules").showModal());
$("nick").value = nick.get();

for (const sample of document.querySelectorAll(".sample")) {
  sample.append(...sample.dataset.tiles.split(" ").map((tile) => drawTile(Number(tile))));
}
