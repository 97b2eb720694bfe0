import { Glide, connect, showAnnouncements } from "../reynard.js";
import { Sky } from "./sky.js";

const RETRY_MILLISECONDS = 2000;
const $ = (id) => document.getElementById(id);
const sky = new Sky($("sky"));
let glide = new Glide();

function note(text) {
  $("news").prepend(Object.assign(document.createElement("li"), { textContent: text }));
  $("news").children[4]?.remove();
}

async function watch() {
  const client = await connect();
  const count = () => {
    const isKnown = client.status === "connected" && client.room;
    $("watchers").textContent = isKnown ? `${client.room.userCount} watching` : "";
  };
  const showStatus = () => {
    const how = client.transport === "polling" ? "HTTP polling" : "WebSocket";
    $("status").textContent = client.status === "connected" ? `You are watcher ${client.user.id}, by ${how}` : "Reconnecting…";
    count();
  };
  // A little longer than the gap, so that a position that is slightly late finds the marker still moving.
  client.onMessage("course", ({ rate }) => (glide = new Glide(1.2 / rate)));
  showAnnouncements(client);
  // With a gap in it, the news would show watchers who have gone.
  client.on("reset", () => $("news").replaceChildren());
  client.onMessage("position", (position) => {
    sky.mark(position);
    if ($("smooth").checked) glide.moveTo(position);
    else glide.jumpTo(position);
  });
  for (const deed of ["joined", "left"]) {
    client.onMessage(deed, ({ id }) => {
      note(`Watcher ${id} ${deed}`);
      count();
    });
  }
  try {
    await client.login("beacon");
    await client.joinMe();
  } catch (refusal) {
    client.close();
    throw refusal;
  }
  showStatus();
  client.on("statusChanged", (status) => (status === "closed" ? tryAgain(client.closeReason) : showStatus()));
}

// A watcher has nothing to lose, so a session that has ended is simply replaced.
function tryAgain(refusal) {
  // After a restart, the same numbers are other watchers.
  for (const id of ["watchers", "news"]) $(id).replaceChildren();
  if (refusal.code === "kicked" || refusal.code === "banned") {
    $("status").textContent = refusal.message;
    return;
  }
  $("status").textContent = refusal.code === "roomFull" ? "The room is full. Waiting for a place…" : "Reconnecting…";
  setTimeout(() => watch().catch(tryAgain), RETRY_MILLISECONDS);
}

function frame() {
  sky.draw(glide.at());
  requestAnimationFrame(frame);
}

watch().catch(tryAgain);
frame();
