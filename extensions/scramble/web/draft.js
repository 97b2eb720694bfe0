// The move that the player is putting together. Nothing here reaches the server before Play.
// A place is "hand", "new", or the index of a set.

import { byColour, byNumber, runPoints, setPoints, tidy } from "./tiles.js";

export class Draft {
  view = null;
  table = [];
  // Every tile of the hand in the player's own order, laid ones included, so that they return to their places.
  #order = [];
  #compare = byColour;
  // Drawn tiles are sorted in, until the player arranges the rack by hand.
  #isSorted = true;
  #history = [];

  follow(view) {
    const isSameRound = view.ticket === this.view?.ticket && view.round === this.view.round;
    const isSameTurn = isSameRound && view.turn === this.view.turn;
    const kept = isSameRound ? this.#order.filter((tile) => view.hand.includes(tile)) : [];
    this.#order = [...kept, ...view.hand.filter((tile) => !kept.includes(tile))];
    this.#isSorted ||= !isSameRound;
    if (this.#isSorted) this.#order.sort(this.#compare);
    this.view = view;
    if (!isSameTurn) this.reset();
    return { isSameRound, isSameTurn };
  }

  get isMyTurn() {
    return this.view.toMove === this.view.you;
  }

  get hasOpened() {
    return this.view.players[this.view.you].hasOpened;
  }

  get hand() {
    const lying = new Set(this.table.flat());
    return this.#order.filter((tile) => !lying.has(tile));
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  get laidCount() {
    return this.view.hand.length - this.hand.length;
  }

  get ownPoints() {
    const own = this.table.filter((tiles) => tiles.every((tile) => this.isMine(tile)));
    return own.reduce((sum, tiles) => sum + setPoints(tiles), 0);
  }

  get isPlayable() {
    return this.laidCount > 0 && this.table.every(setPoints) && (this.hasOpened || this.ownPoints >= this.view.openingPoints);
  }

  isMine(tile) {
    return this.view.hand.includes(tile);
  }

  placeOf(tile) {
    const index = this.table.findIndex((tiles) => tiles.includes(tile));
    return index < 0 ? "hand" : index;
  }

  canLift(tile) {
    return this.isMine(tile) || (this.isMyTurn && this.hasOpened);
  }

  // Why these tiles cannot go there, or null.
  objection(tiles, place) {
    if (place === "hand") return tiles.every((tile) => this.isMine(tile)) ? null : "Tiles from the table must stay there.";
    if (!this.isMyTurn) return "Wait for your turn.";
    if (place !== "new" && !this.canLift(this.table[place][0])) return "Open with sets of your own first.";
    return null;
  }

  // Puts the tiles in front of the tile `before`, or else at the end.
  move(tiles, place, before = null) {
    const stays = (tile) => !tiles.includes(tile);
    const insert = (row) => {
      const at = row.includes(before) ? row.indexOf(before) : row.length;
      return [...row.slice(0, at).filter(stays), ...tiles, ...row.slice(at).filter(stays)];
    };
    if (place === "hand" && !(this.#isSorted && this.placeOf(tiles[0]) !== "hand")) {
      this.#order = insert(this.#order);
      this.#isSorted = false;
    }
    const table = this.table.flatMap((row, index) => (index === place ? [tidy(insert(row))] : remains(row, stays)));
    if (place === "new") table.push(tidy(tiles));
    if (JSON.stringify(table) === JSON.stringify(this.table)) return;
    this.#history.push(this.table);
    this.table = table;
  }

  // Sorting a sorted rack changes between colours and numbers.
  sort() {
    if (this.#isSorted) this.#compare = this.#compare === byColour ? byNumber : byColour;
    this.#order.sort(this.#compare);
    this.#isSorted = true;
  }

  undo() {
    this.table = this.#history.pop() ?? this.table;
  }

  reset() {
    this.table = this.view.table;
    this.#history = [];
  }
}

// What is left of a set. A run falls apart where tiles are taken from its middle.
function remains(row, stays) {
  if (row.every(stays)) return [row];
  const pieces = [[]];
  for (const tile of row) {
    if (stays(tile)) pieces.at(-1).push(tile);
    else if (runPoints(row)) pieces.push([]);
  }
  return pieces.filter((piece) => piece.length).map(tidy);
}
