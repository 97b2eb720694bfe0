// A spy, standing on 0, 0.

import { INK, oval, paint, paintAll } from "./pen.js";

export const COATS = ["#e2554d", "#4a9be8", "#f0c040", "#57c07c", "#b982e6"];
export const SPY_HEIGHT = 128;
const SKIN = "#f1c9a0";

// `stride` and `punch` run from -1 and 0 to 1.
export function drawSpy(context, { seat, facing = 1, stride = 0, punch = 0, isHurt = false, isDead = false }) {
  const coat = isHurt ? "#fff" : COATS[seat];
  context.save();
  paint(context, oval(0, 0, isDead ? 62 : 27, 7), "rgb(0 0 0 / 0.28)", 0);
  context.scale(facing, 1);
  if (isDead) {
    context.translate(58, -14);
    context.rotate(-Math.PI / 2);
  }
  for (const swing of [-stride, stride]) {
    const foot = swing * 15 + (swing === stride ? 2 : -4);
    paint(context, `M-5-32h10L${foot + 4}-7l11 3v4h-20Z`, "#2d3342");
  }
  context.translate(0, -Math.abs(stride) * 3);
  context.rotate(punch * 0.12);
  const [handX, handY] = punch ? [14 + punch * 32, -70] : [3 - stride * 15, -44];
  paintAll(context, [
    [`M-13-84h26l4 30 6 28H${-23 - Math.abs(stride) * 7}L-16-54Z`, coat],
    ["M-16-57h33v7h-33Z", "#2d3342", 1.5],
    [oval(2, -96, 15), SKIN],
    ["M13-99l15 8-14 3Z", SKIN],
    [isDead ? "M4-101l7 7m0-7l-7 7" : "M-8-102h26v5l-4 4H5l-3-6H-8Z", isDead ? null : INK, 1.6],
    ["M-17-94l18 11 15-6-3 13h-26Z", coat],
    ["M-13-106l3-21 12 4 11-4 4 21Z", coat],
    ["M-12.4-112h28.4l1 6h-30Z", "#2d3342", 1],
    ["M-25-103q26-9 55-1-28 4-55 1Z", coat],
    [`M-6-76l9-3L${handX + 4} ${handY - 4}l-7 8Z`, coat],
    [oval(handX + 1, handY, 5.5), "#2d3342"],
  ]);
  context.restore();
}
