// Tiles as elements.

import { element } from "../reynard-kit.js";
import { faceOf } from "./art.js";

export const WINDS = ["East", "South", "West", "North"];
const HONOURS = [...WINDS.map((wind) => `${wind} wind`), "White dragon", "Green dragon", "Red dragon"];

const faces = Array.from({ length: 34 }, (_, tile) => {
  const template = document.createElement("template");
  template.innerHTML = `<svg viewBox="0 0 60 80" aria-hidden="true">${faceOf(tile)}</svg>`;
  return template.content.firstChild;
});

export function nameOf(tile) {
  return HONOURS[tile - 27] ?? `${(tile % 9) + 1} of ${["characters", "dots", "bamboo"][Math.floor(tile / 9)]}`;
}

// A tile of null lies face down.
export function drawTile(tile, className = "", tag = "span") {
  if (tile === null) return element(tag, `tile back ${className}`);
  const node = element(tag, `tile ${className}`, faces[tile].cloneNode(true));
  node.dataset.tile = tile;
  node.title = node.ariaLabel = nameOf(tile);
  if (tag === "span") node.role = "img";
  return node;
}

export const drawRow = (tiles) => element("span", "row", ...tiles.map((tile) => drawTile(tile)));

export function drawMeld({ tiles, isOpen }) {
  return drawRow(isOpen ? tiles : [null, tiles[1], tiles[2], null]);
}

export function without(tiles, gone) {
  const at = tiles.indexOf(gone);
  return tiles.filter((_, index) => index !== at);
}
