// Gets the player into the arena and out again, and runs the frames.

/** @import { Client } from "../reynard.js" */
/** @import { Frame } from "./scene.js" */

import { Refusal, connect, resume, showAnnouncements } from "../reynard.js";
import { Controls } from "./controls.js";
import { Effects } from "./effects.js";
import { $, showHud } from "./hud.js";
import { Match } from "./match.js";
import { SIZE } from "./rules.js";
import { Scene } from "./scene.js";

// The page is served at /ZONE/.
const ZONE = decodeURIComponent(location.pathname.split("/").at(-2) ?? "");
const canvas = /** @type {HTMLCanvasElement} */ ($("scene"));
const nameField = /** @type {HTMLInputElement} */ ($("name"));
const playButton = /** @type {HTMLButtonElement} */ ($("play"));
const [controls, effects] = [new Controls(canvas), new Effects()];
const scene = new Scene(canvas, effects);

const anywhere = () => ({ x: Math.random() * SIZE, y: Math.random() * SIZE, hue: Math.random() * 360, mass: 1 });
/** @type {Frame} */
const backdrop = { me: null, others: {}, pellets: Array.from({ length: 900 }, anywhere) };
/** @type {Match | null} */
let match = null;

function showDoor(problem = "") {
  match = null;
  [$("door").hidden, $("hud").hidden, $("problem").textContent] = [false, true, problem];
  nameField.focus();
}

/** @param {Client} client */
async function enter(client) {
  try {
    const { key } = client.user ?? (await client.login(ZONE, nameField.value.trim()));
    const room = client.room ?? (await client.joinMe());
    if (!room) throw new Refusal("roomFull", "The arena is full.");
    controls.release();
    match = new Match(room, key, controls, effects);
    showHud(client, room, key);
    room.on("roomLeft", () => client.close());
  } catch (error) {
    client.close();
    throw error;
  }
  showAnnouncements(client);
  client.on("statusChanged", (status) => status === "closed" && showDoor(client.closeReason?.message));
  $("leave").onclick = () => client.close();
  [$("door").hidden, $("hud").hidden] = [true, false];
  // Or the first keys would go to the hidden form.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** @param {unknown} error */
function turnAway(error) {
  if (!(error instanceof Refusal)) throw error;
  showDoor(error.message);
}

/** @param {number} now */
function drawFrame(now) {
  requestAnimationFrame(drawFrame);
  scene.draw(match?.frame(now) ?? backdrop, now);
}

$("door").addEventListener("submit", (event) => {
  event.preventDefault();
  playButton.disabled = true;
  connect({ surviveReload: true })
    .then(enter)
    .catch(turnAway)
    .finally(() => (playButton.disabled = false));
});

requestAnimationFrame(drawFrame);
resume()
  .then((client) => (client ? enter(client) : showDoor()))
  .catch(turnAway);
