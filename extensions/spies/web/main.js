// Joins the kit's screens to the hall, the briefing and the match.

import { $, action, complain, fill, notice, onClient, onRoom, page, quoted } from "../reynard-kit.js";
import { mountBriefing } from "./briefing.js";
import { contextOf } from "./canvas.js";
import { mountHall } from "./hall.js";
import { Match } from "./match.js";
import { WIDTH } from "./perspective.js";
import { drawPoster } from "./scene.js";

const CHATS = ["hall", "game"];
const login = document.querySelector("reynard-login");

function chooseChat(chosen) {
  for (const name of CHATS) [$(`${name}Tab`).ariaPressed, $(`${name}Chat`).hidden] = [name === chosen, name !== chosen];
  $(`${chosen}Tab`).classList.remove("unread");
}

async function fetchLayout(client, room) {
  try {
    const [layout] = await Promise.all([room.call("getMap"), client.syncClock()]);
    return layout;
  } catch (refusal) {
    if (refusal.code === "outcomeUnknown") return fetchLayout(client, room);
    if (room.joined) complain(refusal);
  }
}

onRoom((room) => {
  const { client } = page;
  const stops = [];
  let match = null;
  const draw = (layout, view) => {
    if (match && match.id === view?.id) return match.update(view);
    match?.end();
    match = view ? new Match(room, layout, { now: () => client.serverTime }, view) : null;
  };
  fetchLayout(client, room).then((layout) => {
    if (layout && room === page.room) stops.push(...mountBriefing(room, layout), room.onState((view) => draw(layout, view.match)));
  });
  chooseChat("game");
  return () => {
    const isRated = match && room.match?.seats.length > 1;
    if (isRated && client.closeReason?.code === "noSession") notice("If the match went on without you, it counts as a loss.", { seconds: Infinity });
    for (const stop of stops) stop();
    match?.end();
    chooseChat("hall");
  };
});

onClient((client) => {
  const { name } = client.user;
  const showRating = ({ rating }) => fill($("me"), quoted(name), rating !== undefined && ` · ${rating}`);
  // Also after a restart of the server, which keeps the games but not the hall.
  async function arrive() {
    await client.joinMe();
    // The first joinMe of a login that has taken a seat over does nothing.
    if ([...client.rooms.values()].every((room) => room.isGame)) await client.joinMe();
    showRating(await client.getRating());
  }
  showRating({});
  mountHall(client);
  // A match waits for its players longer than the hall does.
  client.on("roomLeft", ({ reason }, room) => reason === "lost" && !room?.isGame && arrive().catch(complain));
  client.on("reset", () => arrive().catch(complain));
  client.on("ratingChanged", showRating);
  client.onMessage("kicked", () => notice("The host has put you out of the game."));
  arrive().catch(complain);
});

for (const name of CHATS) {
  $(`${name}Tab`).onclick = () => chooseChat(name);
  $(`${name}Chat`).addEventListener("message", () => $(`${name}Tab`).classList.toggle("unread", $(`${name}Chat`).hidden));
}
chooseChat("hall");
$("logOut").onclick = action(() => login.logOut());
$("showRules").onclick = () => $("rules").showModal();
$("closeRules").onclick = () => $("rules").close();
new ResizeObserver(() => $("poster").clientWidth && drawPoster(contextOf($("poster"), WIDTH))).observe($("poster"));

// In a frame, the link would put the list of games where the embedding site wants this one.
if (window.top !== window) $("home").removeAttribute("href");

try {
  void sessionStorage;
} catch {
  // A client that cannot store its session ends it with the page. This leaves the spy for the next login to take over.
  addEventListener("pagehide", (event) => page.screen === "playing" && event.stopImmediatePropagation());
}
