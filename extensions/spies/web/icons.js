// Items and tools, 24 units square, for the canvas and for buttons.

import { INK, box, oval, paint, placed } from "./pen.js";

const ICONS = {
  key: [["M10 10h13v7h-3v-3h-2v3h-3v-3h-5Z", "#f0c040"], [oval(7, 12, 6), "#f0c040"], [oval(6, 12, 2), INK]],
  passport: [[box(4, 1, 16, 22), "#b83a4b"], [oval(12, 9, 4.5), "#f0c040"], [box(7, 17, 10, 3), "#f0c040"]],
  plans: [[box(1, 4, 20, 16), "#4a8fe0"], ["M4 8h6v3h5v6H4Z", "#dcecff"], [box(18, 2, 5, 20), "#8dbcf5"]],
  cash: [[box(3, 4, 20, 12), "#3d8f58"], [box(1, 8, 20, 12), "#74cf8c"], [oval(11, 14, 3.5), "#dff5dc"]],
  film: [[box(12, 8, 11, 10), "#b9763c"], [box(5, 1, 6, 4), "#c9ced8"], [box(2, 4, 12, 19), "#c9ced8"], [box(2, 8, 12, 10), "#f08a30"]],
  bomb: [["M14 6l3-3 4 4-3 3Z", "#c9ced8"], [oval(10.5, 14, 9), "#66708a"], [oval(7, 11, 2), "#dfe4ee"], [oval(21, 3, 2.6), "#ff9a3c"]],
  trap: [["M1 16l2-11 4 8 2-9 3 9 3-9 2 9 4-8 2 11Z", "#dfe4ee"], [box(1, 16, 22, 5), "#d9564a"]],
  gas: [[box(9, 1, 6, 5), "#c9ced8"], ["M5 23V10q0-5 7-5t7 5v13Z", "#8fd14f"], [box(5, 12, 14, 5), "#f5e663"]],
  hit: [["M12 0l3 7 8-3-4 8 5 5-7 1-1 6-5-5-7 4 2-8-6-4 7-2Z", "#ffd257"]],
  shut: [[box(5, 1, 14, 22), "#b9763c"], [oval(15, 13, 1.6), "#f0c040"]],
  heart: [["M12 22C-5 11 3-3 12 6c9-9 17 5 0 16Z", "#ee5a5a"]],
};

export function drawIcon(context, name, [x, y], size) {
  placed(context, [x - size / 2, y - size / 2], size / 24, () => {
    for (const [path, fill] of ICONS[name]) paint(context, path, fill, 1.2);
  });
}

export function icon(name) {
  const make = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return node;
  };
  const svg = make("svg", { viewBox: "0 0 24 24", stroke: INK, "stroke-linejoin": "round", "aria-hidden": true });
  svg.append(...ICONS[name].map(([d, fill]) => make("path", { d, fill })));
  return svg;
}
