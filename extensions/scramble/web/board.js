// Draws the table and the rack, and turns drags, clicks and keys into changes of the draft.

import { $, element } from "../reynard-kit.js";
import { enableDragging } from "./drag.js";
import { drawTile, nameOf, setPoints } from "./tiles.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 };

const tileOf = (node) => Number(node.dataset.tile);
const placeOf = ({ dataset: { place } }) => (place === "hand" || place === "new" ? place : Number(place));

export class Board {
  #draft;
  #onChange;
  #picked = [];
  fresh = [];

  // `onChange` gets the reason if a move could not be made.
  constructor(draft, onChange) {
    this.#draft = draft;
    this.#onChange = onChange;
    enableDragging($("game"), {
      lift: (node) => this.#lift(tileOf(node)),
      drop: (tiles, holder, before) => this.#move(tiles, placeOf(holder), before),
    });
    for (const area of [$("table"), $("rack")]) {
      area.addEventListener("click", (event) => this.#click(event));
      area.addEventListener("keydown", (event) => this.#pressKey(event));
    }
  }

  letGo() {
    this.#picked = [];
  }

  draw() {
    const { table, hand, isMyTurn } = this.#draft;
    const focused = document.activeElement;
    const newSet = element("button", "", "New set");
    newSet.id = "newSet";
    newSet.hidden = !isMyTurn;
    newSet.dataset.place = "new";
    $("table").replaceChildren(...table.map((tiles, index) => this.#drawSet(tiles, index)), newSet);
    $("rack").replaceChildren(...this.#drawTiles(hand));
    if (focused === document.activeElement) return;
    const successor = focused.id === "newSet" ? newSet : $("game").querySelector(`[data-tile="${focused.dataset.tile}"]`);
    successor?.focus({ preventScroll: true });
  }

  #drawSet(tiles, index) {
    const node = element("div", setPoints(tiles) ? "set" : "set invalid", ...this.#drawTiles(tiles));
    node.dataset.place = index;
    node.setAttribute("role", "group");
    node.setAttribute("aria-label", `Set ${index + 1}${setPoints(tiles) ? "" : ", not valid"}`);
    return node;
  }

  #drawTiles(tiles) {
    return tiles.map((tile, index) => {
      const node = drawTile(tile, "button");
      const isJustLaid = this.#draft.isMine(tile) && this.#draft.placeOf(tile) !== "hand";
      node.dataset.tile = tile;
      node.tabIndex = index === 0 ? 0 : -1;
      node.classList.toggle("fresh", isJustLaid || this.fresh.includes(tile));
      node.setAttribute("aria-label", nameOf(tile));
      node.setAttribute("aria-pressed", this.#picked.includes(tile));
      node.setAttribute("aria-disabled", !this.#draft.canLift(tile));
      return node;
    });
  }

  #lift(tile) {
    if (this.#picked.includes(tile)) return this.#picked;
    return this.#draft.canLift(tile) ? [tile] : [];
  }

  #move(tiles, place, before) {
    // A drag can outlast the round in which it began.
    if (!tiles.every((tile) => $("game").querySelector(`[data-tile="${tile}"]`))) return;
    const objection = this.#draft.objection(tiles, place);
    if (!objection) {
      this.#draft.move(tiles, place, before);
      this.letGo();
    }
    this.#onChange(objection);
  }

  // A click among the picked tiles' neighbours picks another. Anywhere else, it puts them down.
  #click({ target }) {
    const draft = this.#draft;
    const node = target.closest(".tile");
    const place = placeOf(target.closest("[data-place]") ?? $("newSet"));
    const picked = this.#picked;
    if (picked.length && !(node && draft.placeOf(picked[0]) === place)) return this.#move(picked, place, null);
    if (!node) return this.#onChange(target.id === "newSet" ? "Pick some tiles first, or drag one here." : null);
    const tile = tileOf(node);
    if (!draft.canLift(tile)) return this.#onChange(draft.objection([tile], place));
    this.#picked = picked.includes(tile) ? picked.filter((other) => other !== tile) : [...picked, tile];
    this.#onChange();
  }

  #pressKey(event) {
    const { key, target } = event;
    if (key === "Escape") {
      this.letGo();
      this.#onChange();
    }
    const step = STEPS[key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const isSideways = key === "ArrowLeft" || key === "ArrowRight";
    if (isSideways && event.shiftKey && target.matches(".tile")) return this.#slide(target, step);
    const stops = [...$("game").querySelectorAll(`${isSideways ? ".tile" : ".tile:first-child"}, #newSet:not([hidden])`)];
    const here = stops.indexOf(stops.includes(target) ? target : target.parentNode.firstChild);
    stops.at((here + step) % stops.length).focus();
  }

  #slide(node, step) {
    const before = step < 0 ? (node.previousSibling ?? node) : node.nextSibling?.nextSibling;
    this.#move([tileOf(node)], placeOf(node.parentNode), before ? tileOf(before) : null);
  }
}
