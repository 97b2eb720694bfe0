// The tiles and their sets, as in tiles.py. The page uses this for hints; the server decides.

import { element } from "../reynard-kit.js";

const COLOURS = ["red", "blue", "yellow", "black"];

const isJoker = (tile) => tile >= 104;
const numberOf = (tile) => (tile % 13) + 1;
const colourOf = (tile) => Math.floor(tile / 13) % 4;
const jokersLast = (a, b) => isJoker(a) - isJoker(b);

export const byColour = (a, b) => jokersLast(a, b) || colourOf(a) - colourOf(b) || numberOf(a) - numberOf(b) || a - b;
export const byNumber = (a, b) => jokersLast(a, b) || numberOf(a) - numberOf(b) || colourOf(a) - colourOf(b) || a - b;
export const nameOf = (tile) => (isJoker(tile) ? "joker" : `${COLOURS[colourOf(tile)]} ${numberOf(tile)}`);

export function runPoints(tiles) {
  const anchor = tiles.findIndex((tile) => !isJoker(tile));
  if (tiles.length < 3) return 0;
  const first = numberOf(tiles[anchor]) - anchor;
  const last = first + tiles.length - 1;
  const fits = (tile, place) => colourOf(tile) === colourOf(tiles[anchor]) && numberOf(tile) === first + place;
  const isRun = first >= 1 && last <= 13 && tiles.every((tile, place) => isJoker(tile) || fits(tile, place));
  return isRun ? ((first + last) * tiles.length) / 2 : 0;
}

function groupPoints(tiles) {
  const numbered = tiles.filter((tile) => !isJoker(tile));
  const isGroup =
    [3, 4].includes(tiles.length) &&
    new Set(numbered.map(numberOf)).size === 1 &&
    new Set(numbered.map(colourOf)).size === numbered.length;
  return isGroup ? numberOf(numbered[0]) * tiles.length : 0;
}

export const setPoints = (tiles) => Math.max(runPoints(tiles), groupPoints(tiles));

// Puts tiles in the order of a run if they can make one, so that a drop need not be exact.
export function tidy(tiles) {
  if (setPoints(tiles)) return tiles;
  const jokers = tiles.filter(isJoker);
  const run = [];
  let next = null;
  for (const tile of tiles.filter((each) => !isJoker(each)).sort(byNumber)) {
    for (next ??= numberOf(tile); next < numberOf(tile) && jokers.length; next++) run.push(jokers.pop());
    run.push(tile);
    next++;
  }
  for (const joker of jokers) next++ <= 13 ? run.push(joker) : run.unshift(joker);
  return setPoints(run) ? run : tiles;
}

export function drawTile(tile, tag = "span") {
  const node = element(tag, "tile", isJoker(tile) ? "★" : numberOf(tile));
  if (!isJoker(tile)) node.dataset.colour = COLOURS[colourOf(tile)];
  return node;
}
