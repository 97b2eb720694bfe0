// What is over in a moment: blasts, blows, dust, and things that are found.

import { drawIcon } from "./icons.js";
import { box, oval, paint, polygon } from "./pen.js";
import { HEIGHT, WIDTH, project } from "./perspective.js";

function star([x, y], radius) {
  const point = (_, index) => {
    const [angle, reach] = [(index * Math.PI) / 11, radius * (index % 2 ? 0.55 : 1 - 0.07 * (index % 3))];
    return [x + Math.cos(angle) * reach, y + Math.sin(angle) * reach];
  };
  return polygon(...Array.from({ length: 22 }, point));
}

function puffs(context, [x, y], spread, radius, colour) {
  for (let index = 0; index < 7; index++) {
    paint(context, oval(x + Math.cos(index * 0.9) * spread, y + Math.sin(index * 0.9) * spread * 0.6, radius), colour, 0);
  }
}

// Each has its length in seconds, and draws itself at a share of that.
const EFFECTS = {
  bomb: [0.9, (context, { spot }, share) => {
    const [centre, radius] = [project(...spot, 60), 60 + 130 * Math.sqrt(share)];
    puffs(context, centre, radius * 0.7, 44, "#3a3d48");
    for (const [size, fill] of [[1, "#f0642c"], [0.65, "#ffc53c"], [0.3, "#fff6d6"]]) paint(context, star(centre, radius * size), fill);
  }],
  trap: [0.9, (context, { spot }, share) => {
    paint(context, star(project(...spot, 50), 60 + 60 * share), "#9fdcff");
    drawIcon(context, "trap", project(...spot, 50), 90);
  }],
  gas: [1, (context, { spot }, share) => puffs(context, project(...spot, 20), 160 * share, 30 + 50 * share, "#a5dd5a")],
  hit: [0.25, (context, { spot }, share) => paint(context, star(project(...spot, 80), 16 + 22 * share), "#ffd257")],
  search: [0.5, (context, { spot }, share) => puffs(context, project(...spot, 50), 24 + 36 * share, 10 - 5 * share, "#efe6d0")],
  found: [1.6, (context, { spot, items }, share) => {
    const [x, y] = project(...spot, 130 + 50 * Math.sqrt(share));
    items.forEach((item, index) => {
      const centre = [x + 70 * (index - (items.length - 1) / 2), y];
      paint(context, star(centre, 52), "#fff3c4");
      drawIcon(context, item, centre, 48);
    });
  }],
  target: [0.4, (context, { spot }, share) => paint(context, oval(...project(...spot), 24 - 14 * share, 9 - 5 * share), "rgb(255 255 255 / 0.6)", 0)],
};

// Gives those that are not over.
export function drawEffects(context, effects, now) {
  return effects.filter((effect) => {
    const [seconds, draw] = EFFECTS[effect.kind] ?? [0.3];
    const share = Math.max(now - effect.time, 0) / seconds;
    if (share >= 1) return false;
    context.globalAlpha = Math.min(1, 3 * (1 - share));
    draw?.(context, effect, share);
    context.globalAlpha = 1;
    return true;
  });
}

export function drawCloud(context, now) {
  paint(context, box(0, 0, WIDTH, HEIGHT), "rgb(140 210 70 / 0.2)", 0);
  for (let index = 0; index < 9; index++) {
    const [x, y] = [90 * index + 40 + 40 * Math.sin(now + index), 330 + 120 * Math.sin(now / 2 + index * 2.4)];
    paint(context, oval(x, y, 120, 70), "rgb(165 221 90 / 0.2)", 0);
  }
}
