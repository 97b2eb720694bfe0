// Each kind of furniture, standing on 0, 0, and up to 84 units wide.

import { box, oval } from "./pen.js";

const [OAK, WALNUT, PINE, STEEL, BRASS, PAPER] = ["#a9713f", "#74492b", "#cf9f62", "#8995a8", "#f0c040", "#f3ecd9"];
const SPINES = ["#b83a4b", "#3f7fc4", "#e0b04a", "#4a9a68", "#d9d2c0"];

const drawer = (x, y, width, height, fill) => [[box(x, y, width, height), fill], [oval(x + width / 2, y + height / 2, 2.5), BRASS, 1]];
const crate = (x, y, size) => [
  [box(x, y, size, size), PINE],
  [box(x + 6, y + 6, size - 12, size - 12), OAK, 1.5],
  [`M${x + 6} ${y + 6}l${size - 12} ${size - 12}m0 ${12 - size}l${12 - size} ${size - 12}`, null, 1.5],
];
const shelf = (y, row) => [
  [box(-32, y - 28, 64, 28), "#35221a", 1.5],
  ...[0, 1, 2, 3, 4, 5].map((book) => {
    const height = 18 + ((book * 5 + row * 3) % 8);
    return [box(-30 + book * 9 + (book > row + 1 ? 6 : 0), y - height, 9, height), SPINES[(book + row * 2) % 5], 1];
  }),
];

export const FURNITURE = {
  desk: {
    height: 100,
    shapes: [
      [box(-38, -52, 7, 52), WALNUT], [box(4, -52, 34, 52), WALNUT], ...drawer(8, -47, 26, 18, OAK), ...drawer(8, -25, 26, 18, OAK),
      [box(-42, -60, 84, 9), OAK], [box(-24, -86, 4, 26), BRASS, 1.5], ["M-38-84q16-24 32 0Z", "#3f9a68"], [box(6, -67, 26, 7), PAPER, 1.5],
    ],
  },
  cabinet: { height: 116, shapes: [[box(-27, -116, 54, 116), "#667287"], ...[-110, -74, -38].flatMap((y) => [[box(-21, y, 42, 31), STEEL], [box(-8, y + 7, 16, 7), PAPER, 1], [`M-7 ${y + 22}h14`, null, 3]])] },
  safe: {
    height: 82,
    shapes: [
      [box(-29, -8, 12, 8), "#333b4b"], [box(17, -8, 12, 8), "#333b4b"], [box(-35, -82, 70, 75), "#46516a"], [box(-27, -74, 54, 59), "#5d6b88"],
      [oval(-4, -45, 13), "#dfe4ee"], [oval(-4, -45, 5), "#333b4b", 1], [box(16, -56, 5, 22), BRASS, 1.5],
    ],
  },
  plant: {
    height: 124,
    shapes: [
      ["M0-36Q-40-50-38-92Q-6-82 0-36Z", "#3c8a55"], ["M0-36Q40-50 38-96Q6-82 0-36Z", "#3c8a55"], ["M0-36Q-24-84 0-124Q24-84 0-36Z", "#58b06d"],
      ["M-20-36h40l-6 36h-28Z", "#c4643c"], [box(-24, -42, 48, 10), "#dc7d50"],
    ],
  },
  bookcase: { height: 146, shapes: [[box(-38, -146, 76, 146), WALNUT], ...[-110, -76, -42, -8].flatMap(shelf)] },
  clock: {
    height: 160,
    shapes: [
      [box(-18, -110, 36, 92), WALNUT], [box(-25, -22, 50, 22), OAK], ["M-25-104v-36q25-36 50 0v36Z", OAK], [oval(0, -128, 17), PAPER],
      ["M0-140v12l8 5", null], [box(-10, -96, 20, 66), "#35221a", 1.5], [box(-1, -96, 2, 46), BRASS, 0], [oval(0, -46, 7), BRASS, 1],
    ],
  },
  armchair: {
    height: 92,
    shapes: [
      [box(-31, -10, 8, 10), WALNUT], [box(23, -10, 8, 10), WALNUT], ["M-30-30v-44q0-18 30-18t30 18v44Z", "#a8384a"], [box(-28, -40, 56, 31), "#c9505f"],
      ["M-28-25h56", null], ["M-41-9v-40q8-14 16 0v40Z", "#8f2d3e"], ["M25-9v-40q8-14 16 0v40Z", "#8f2d3e"], [oval(-10, -66, 2), BRASS, 0], [oval(10, -66, 2), BRASS, 0],
    ],
  },
  dresser: {
    height: 108,
    shapes: [
      [box(-37, -72, 74, 72), OAK], ...[-66, -45, -24].flatMap((y) => drawer(-31, y, 62, 17, PINE)), [box(-41, -78, 82, 7), WALNUT],
      ["M10-78q-10-14 3-22v-8h10v8q13 8 3 22Z", "#6fb1d9"],
    ],
  },
  wardrobe: {
    height: 156,
    shapes: [
      [box(-38, -148, 76, 148), WALNUT], [box(-32, -140, 31, 128), OAK], [box(1, -140, 31, 128), OAK], [box(-26, -132, 17, 70), "#bcd9e6", 1.5],
      [box(-42, -156, 84, 10), OAK], [oval(-6, -54, 2.5), BRASS, 1], [oval(7, -54, 2.5), BRASS, 1],
    ],
  },
  crates: { height: 90, shapes: [...crate(-42, -48, 48), ...crate(6, -36, 36), ...crate(-30, -90, 42)] },
  barrel: {
    height: 84,
    shapes: [
      ["M-25 0q-16-40 0-80h50q16 40 0 80Z", OAK], ["M-9 0q-6-40 0-80M9 0q6-40 0-80", null, 1.2],
      [box(-31, -62, 62, 7), STEEL], [box(-31, -25, 62, 7), STEEL], [oval(0, -80, 25, 5), PINE],
    ],
  },
};
