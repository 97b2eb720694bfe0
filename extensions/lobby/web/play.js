// The two ways into a match: a quick join, and the queue.

import { $ } from "./dom.js";
import { HANDS, pictureOf } from "./hands.js";
import { attempt, complain, notice } from "./notices.js";

export async function playNow(client) {
  // In a finished match, a quick join would give that same room.
  if (client.room?.group === "duel") await client.room.leave();
  await client.quickJoin("duel");
}

export function mountPlay({ client }) {
  let isQueued = false;
  let rating = null;

  function draw() {
    const { room, user } = client;
    const standing = user.role === "guest" ? "Guests play unrated." : `Your rating is ${rating ?? "…"}.`;
    $("playHint").textContent = isQueued ? "Looking for an opponent near your rating…" : standing;
    $("queue").textContent = isQueued ? "Stop looking" : "Find an equal";
    $("quickJoin").disabled = $("queue").disabled = room?.group === "duel" && !room.state?.winner;
  }

  function setQueued(value) {
    isQueued = value;
    draw();
  }

  async function toggleQueue() {
    if (isQueued) return client.leaveQueue();
    await client.enterQueue("duel");
    setQueued(true);
  }

  function showRating(standing) {
    rating = standing.rating;
    draw();
  }

  // Nothing tells a new page, or one that has lost messages, whether it is queued.
  function startAfresh() {
    setQueued(false);
    client.leaveQueue().catch(complain);
    client.getRating().then(showRating, complain);
  }

  client.on("queueLeft", ({ reason }) => {
    setQueued(false);
    if (reason !== "matched" && reason !== "left") notice("No match could be made. Try again.");
  });
  client.on("ratingChanged", showRating);
  client.on("reset", startAfresh);
  for (const event of ["roomJoined", "roomLeft", "state", "patch"]) client.on(event, draw);
  $("playHands").append(...Object.keys(HANDS).map(pictureOf));
  $("quickJoin").onclick = attempt(() => playNow(client));
  $("queue").onclick = attempt(toggleQueue);
  startAfresh();
}
