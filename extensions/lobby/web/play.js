// The two ways into a match: a quick join, and the queue.

import { $ } from "./dom.js";
import { isOver } from "./duel.js";
import { HANDS, pictureOf } from "./hands.js";
import { recall, remember } from "./memory.js";
import { attempt, complain, notice } from "./notices.js";

export async function playNow(client) {
  // In a finished match, a quick join would give that same room.
  if (client.room?.group === "duel") await client.room.leave();
  await client.quickJoin("duel");
}

export function mountPlay({ client }) {
  let isQueued = recall().isQueued ?? false;
  let rating = null;

  function draw() {
    const { room, user } = client;
    const standing = user.role === "guest" ? "Guests play unrated." : `Your rating is ${rating ?? "…"}.`;
    $("playHint").textContent = isQueued ? "Looking for an opponent near your rating…" : standing;
    $("queue").textContent = isQueued ? "Stop looking" : "Find an equal";
    $("quickJoin").disabled = $("queue").disabled = room?.group === "duel" && !isOver(room.state);
  }

  function setQueued(value) {
    isQueued = value;
    remember({ isQueued });
    draw();
  }

  async function toggleQueue() {
    if (isQueued) return client.leaveQueue();
    // The queue passes over whoever still has a seat in a match, even a finished one.
    if (client.room?.group === "duel") await client.joinMe();
    await client.enterQueue("duel");
    setQueued(true);
  }

  function showRating(standing) {
    rating = standing.rating;
    draw();
  }

  // Nothing tells a new page, or one that has lost messages, whether it is queued. So it makes true what it shows.
  async function restoreQueue() {
    // By its answer, the user's rooms have come.
    showRating(await client.getRating());
    if (client.room?.group === "duel") setQueued(false);
    try {
      await (isQueued ? client.enterQueue("duel") : client.leaveQueue());
    } catch (error) {
      if (error.code !== "connectionClosed") setQueued(false);
      throw error;
    }
  }

  client.on("queueLeft", ({ reason }) => {
    setQueued(false);
    if (reason !== "matched" && reason !== "left") notice("No match could be made. Try again.");
  });
  client.on("ratingChanged", showRating);
  client.on("reset", attempt(restoreQueue));
  for (const event of ["roomJoined", "roomLeft", "state", "patch"]) client.on(event, draw);
  $("playHands").append(...Object.keys(HANDS).map(pictureOf));
  $("quickJoin").onclick = attempt(() => playNow(client));
  $("queue").onclick = attempt(toggleQueue);
  draw();
  restoreQueue().catch(complain);
}
