// The walls, floor and doors of a chamber.

import { box, oval, paint, paintAll, placed, polygon, write } from "./pen.js";
import { CEILING, HEIGHT, WIDTH, project } from "./perspective.js";

// The back wall, its stripes, the side walls, and the two tones of the floor.
const STYLES = {
  office: ["#7f9aa6", "#7691a0", "#627b89", "#cfc7b2", "#b3aa94"],
  library: ["#4f7a62", "#47705a", "#3b5e4b", "#a87a4e", "#966a41"],
  lounge: ["#c29a68", "#b88f5c", "#9e7a4e", "#7c4048", "#6e373f"],
  bedroom: ["#9a86b0", "#907ba8", "#786690", "#c9a878", "#bb9968"],
  store: ["#8c8880", "#827e76", "#6c6963", "#6d7480", "#626974"],
};
const WALL = 234;
const DOOR = 150;
const DARK = "#0b0d13";

// A point of a door, from 0 to 1 across it and from its foot to its head.
const DOOR_POINTS = {
  north: (across, up) => project(41.5 + 17 * across, 0, up * DOOR),
  west: (across, up) => project(0, 19 + 22 * across, up * DOOR),
  east: (across, up) => project(100, 19 + 22 * across, up * DOOR),
  // The near wall is cut away, so that it hides nobody.
  south: (across, up) => [project(40 + 20 * across, 60)[0], HEIGHT - 2 - 42 * up],
  up: (across, up) => [project(82 + 14 * across, 0)[0], CEILING + 34 - 32 * up],
  down: (across, up) => project(13 + 18 * across, 52 - 12 * up),
};

const partOf = (side, left, low, right, high) =>
  polygon(...[[left, low], [left, high], [right, high], [right, low]].map((corner) => DOOR_POINTS[side](...corner)));

export const doorCentre = (side) => DOOR_POINTS[side](0.5, 0.5);

// What a click must hit. The ladder counts as its hatch.
export function doorOutline(side) {
  if (side === "up") return partOf(side, 0, -6.3, 1, 1);
  return partOf(side, -0.1, side === "down" ? -0.1 : 0, 1.1, side === "south" ? 1.5 : 1.06);
}

export function drawWalls(context, style) {
  const [wall, stripe, side, light, dark] = STYLES[style];
  paint(context, box(0, 0, WIDTH, HEIGHT), DARK, 0);
  paint(context, polygon(project(0, 0), project(100, 0), project(100, 60), project(0, 60)), light, 0);
  let tiles = "";
  for (let x = 0; x < 100; x += 10) {
    for (let y = x % 20; y < 60; y += 20) tiles += polygon(project(x, y), project(x + 10, y), project(x + 10, y + 10), project(x, y + 10));
  }
  paint(context, tiles, dark, 0);
  const band = (from, to, low, high) => polygon(project(...from, low), project(...from, high), project(...to, high), project(...to, low));
  paint(context, band([0, 0], [100, 0], 0, WALL), wall, 0);
  for (let x = 2.5; x < 100; x += 10) paint(context, band([x, 0], [x + 5, 0], 0, WALL), stripe, 0);
  for (const [from, to, fill] of [[[0, 0], [0, 60], side], [[100, 0], [100, 60], side], [[0, 0], [100, 0], null]]) {
    paintAll(context, [
      [band(from, to, 0, WALL), fill],
      [band(from, to, 0, 58), "rgb(20 14 10 / 0.25)", 1],
      [band(from, to, 0, 10), "#4a3526", 1.5],
      [band(from, to, WALL - 10, WALL), "#e6dfcd", 1.5],
    ]);
  }
  paint(context, box(project(0, 60)[0], project(0, 60)[1], project(100, 60)[0] - project(0, 60)[0], 14), "#4a3526");
  placed(context, project(30, 0, 192), 1, () =>
    paintAll(context, [
      [box(-28, -20, 56, 40), "#d9b04c"], [box(-23, -15, 46, 30), "#a9d0e0", 1], [oval(12, -6, 4), "#fff3c4", 0], ["M-23 15l14-22 11 14 7-7 14 15Z", side, 1],
    ]),
  );
}

function drawLadder(context) {
  const [[left, foot], [right]] = [project(84, 1), project(94, 1)];
  for (let y = foot - 22; y > CEILING + 20; y -= 24) paint(context, box(left, y, right - left, 6), "#cf9f62", 1.5);
  for (const x of [left - 3, right - 3]) paint(context, box(x, CEILING + 30, 6, foot - CEILING - 30), "#a9713f", 1.5);
}

export function drawDoor(context, side, { isOpen, isExit }) {
  const [leaf, panel] = isExit ? ["#2f9e5e", "#27844e"] : ["#a9713f", "#915d31"];
  const isFlat = ["up", "down", "south"].includes(side);
  const part = (...edges) => partOf(side, ...edges);
  if (side === "up") drawLadder(context);
  paint(context, part(-0.08, isFlat ? -0.1 : 0, 1.08, isFlat ? 1.1 : 1.05), "#e6dfcd");
  paint(context, part(0, 0, 1, 1), isOpen ? (isExit ? "#d8f5c8" : DARK) : leaf);
  if (isOpen) paint(context, part(0, 0, 0.2, 1), leaf);
  else if (isFlat) paintAll(context, [[part(0.1, 0.2, 0.42, 0.8), panel, 1], [part(0.58, 0.2, 0.9, 0.8), panel, 1]]);
  else paintAll(context, [[part(0.17, 0.1, 0.83, 0.42), panel, 1], [part(0.17, 0.56, 0.83, 0.9), panel, 1]]);
  if (!isOpen) paint(context, oval(...DOOR_POINTS[side](isFlat ? 0.5 : 0.85, 0.49), 4), "#f0c040", 1.5);
  if (!isExit) return;
  const [x, y] = DOOR_POINTS[side](0.5, side === "south" ? 0.5 : 1.16);
  const sign = [side === "south" ? x + 118 : x, y];
  paint(context, box(sign[0] - 32, y - 13, 64, 26), "#17693c");
  write(context, "EXIT", sign, 19, "#dfffe6", 0);
}
