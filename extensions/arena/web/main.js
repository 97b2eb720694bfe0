// Gets the player into the arena and out again, and runs the frames.

/** @import { Client } from "../reynard.js" */
/** @import { Frame } from "./scene.js" */

import { Refusal } from "../reynard.js";
import { $, action, complain, onClient } from "../reynard-kit.js";
import { Controls } from "./controls.js";
import { Effects } from "./effects.js";
import { showHud } from "./hud.js";
import { Match } from "./match.js";
import { SIZE } from "./rules.js";
import { Scene } from "./scene.js";

const canvas = /** @type {HTMLCanvasElement} */ ($("scene"));
const [controls, effects] = [new Controls(canvas), new Effects()];
const scene = new Scene(canvas, effects);

const anywhere = () => ({ x: Math.random() * SIZE, y: Math.random() * SIZE, hue: Math.random() * 360, mass: 1 });
/** @type {Frame} */
const backdrop = { me: null, others: {}, pellets: Array.from({ length: 900 }, anywhere) };
/** @type {Match | null} */
let match = null;

/** @param {Client} client */
async function enter(client) {
  const [key, room] = [client.user?.key ?? "", client.room ?? (await client.joinMe())];
  if (!room) throw new Refusal("roomFull", "The arena is full.");
  controls.release();
  match = new Match(room, key, controls, effects);
  showHud(client, room, key);
  room.on("roomLeft", () => client.close());
  // Or the first keys would go to the hidden form.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** @param {number} now */
function drawFrame(now) {
  requestAnimationFrame(drawFrame);
  scene.draw(match?.frame(now) ?? backdrop, now);
}

onClient((client) => {
  $("leave").onclick = action(() => client.close());
  enter(client).catch((error) => {
    client.close();
    complain(error);
  });
  return () => void (match = null);
});
requestAnimationFrame(drawFrame);
