// The two ways into a match: a quick join, and the queue.

import { $, action, complain, notice } from "../reynard-kit.js";
import { isOver } from "./duel.js";
import { HANDS, pictureOf } from "./hands.js";
import { recall, remember } from "./memory.js";

export async function playNow(client) {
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
    await client.enterQueue("duel");
    setQueued(true);
  }

  function showRating(standing) {
    rating = standing.rating;
    draw();
  }

  // A search ends with its session, so after a restart of the server it is begun again.
  async function restoreQueue() {
    const wasQueued = recall().isQueued;
    showRating(await client.getRating());
    setQueued(Boolean(await client.getQueue()));
    if (wasQueued && !isQueued && client.room?.group !== "duel") await toggleQueue();
  }

  client.on("queueEntered", () => setQueued(true));
  client.on("queueLeft", ({ reason }) => {
    setQueued(false);
    if (reason === "closed") {
      remember({ isQueued: true });
      notice("The server has interrupted the search.");
    } else if (reason !== "matched" && reason !== "left") notice("No match could be made. Try again.");
  });
  client.on("ratingChanged", showRating);
  client.on("reset", () => restoreQueue().catch(complain));
  for (const event of ["roomJoined", "roomLeft", "state", "patch"]) client.on(event, draw);
  $("playHands").replaceChildren(...Object.keys(HANDS).map(pictureOf));
  $("quickJoin").onclick = action(() => playNow(client));
  $("queue").onclick = action(toggleQueue);
  draw();
  restoreQueue().catch(complain);
}
