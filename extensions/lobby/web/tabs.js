// Chooses the side panel, and on a narrow screen the column.

import { $ } from "../reynard-kit.js";

const narrow = matchMedia("(max-width: 959px)");

export class Tabs {
  #buttons = new Map([...$("tabs").children].map((tab) => [tab.dataset.tab, tab]));
  #panels = new Map([...$("side").children].map((panel) => [panel.dataset.panel, panel]));
  #lobby = $("lobby");
  #listeners = new Map();
  #view = "chat";
  #panel = "people";

  constructor() {
    for (const [name, tab] of this.#buttons) tab.onclick = () => this.show(name);
    narrow.onchange = () => this.#draw();
    this.#draw();
  }

  get panel() {
    return this.#panel;
  }

  show(name) {
    this.#view = name;
    if (this.#panels.has(name)) this.#panel = name;
    this.#draw();
    this.#listeners.get(name)?.();
  }

  onShow(name, listener) {
    this.#listeners.set(name, listener);
  }

  // Puts a dot on a tab until it is looked at.
  mark(name) {
    this.#buttons.get(name).classList.add("marked");
    this.#draw();
  }

  offer(name, isOffered) {
    this.#buttons.get(name).hidden = !isOffered;
    if (!isOffered && this.#panel === name) this.show("people");
  }

  #draw() {
    const current = narrow.matches ? this.#view : this.#panel;
    this.#lobby.dataset.view = this.#panels.has(this.#view) ? "side" : this.#view;
    for (const [name, panel] of this.#panels) panel.hidden = name !== this.#panel;
    for (const [name, tab] of this.#buttons) tab.ariaCurrent = name === current;
    this.#buttons.get(current).classList.remove("marked");
  }
}
