// What surrounds the scene: health, items, tools, the hint and the players.

import { $, element, quoted } from "../reynard-kit.js";
import { icon } from "./icons.js";
import { COATS } from "./spy.js";

const NEWS_MILLISECONDS = 2500;
const BUTTONS = { bomb: ["Bomb", "1"], trap: ["Trap", "2"], gas: ["Gas", "3"], hit: ["Hit", "Space"], shut: ["Shut", "Q"] };
const TOOL_HINTS = {
  bomb: "Choose the furniture to hide the bomb in.",
  trap: "Choose the door to set the trap on.",
  gas: "Choose the floor, or press E, to leave the gas here.",
};

function adviceFor(view, layout) {
  const missing = layout.items.length - view.items.length;
  if (!view.spies[view.seat].health) return "You will be back in a moment, with new tools.";
  if (view.hasCloud) return "Gas! Get out of this chamber.";
  if (view.tool) return TOOL_HINTS[view.tool];
  if (!missing) return "You have everything. Run for the exit!";
  return `${missing} more to find, in the furniture${view.names.length > 1 ? " or on a rival" : ""}.`;
}

export class Hud {
  #layout;
  #view;
  #buttons = {};
  #newsTimer = null;

  constructor(layout, onPress) {
    this.#layout = layout;
    for (const [name, [, key]] of Object.entries(BUTTONS)) {
      const parts = [icon(name), element("span"), element("kbd", { ariaHidden: true }, key)];
      this.#buttons[name] = element("button", { onclick: () => onPress(name) }, ...parts);
    }
    $("actions").replaceChildren(...Object.values(this.#buttons));
    $("health").replaceChildren(...Array.from({ length: layout.health }, () => icon("heart")));
    $("items").replaceChildren(...layout.items.map((item) => element("span", { title: item, role: "img" }, icon(item))));
  }

  update(view) {
    const [{ health }, { items }] = [view.spies[view.seat], this.#layout];
    if (view.tool !== this.#view?.tool || view.chamber !== this.#view?.chamber) this.hush();
    this.#view = view;
    $("health").ariaLabel = `Health ${health} of ${this.#layout.health}`;
    [...$("health").children].forEach((heart, index) => heart.classList.toggle("lost", index >= health));
    [...$("items").children].forEach((slot, index) => {
      const isHeld = view.items.includes(items[index]);
      Object.assign(slot, { className: isHeld ? "held" : "", ariaLabel: `${items[index]}: ${isHeld ? "held" : "missing"}` });
    });
    for (const [name, button] of Object.entries(this.#buttons)) {
      const count = view.tools[name];
      button.children[1].textContent = count === undefined ? BUTTONS[name][0] : `${BUTTONS[name][0]} ×${count}`;
      button.disabled = !health || count === 0 || (name === "shut" && !view.openDoors.length);
      if (count !== undefined) button.ariaPressed = view.tool === name;
    }
    if (this.#newsTimer === null) this.#advise();
  }

  showRoster({ seats }) {
    const row = ({ number, name, hasLeft, isAway }) => {
      const note = hasLeft ? " (gone)" : isAway && " (away)";
      return element("li", note ? "gone" : "", element("span", { className: "dot", style: `background: ${COATS[number]}` }), quoted(name), note);
    };
    $("roster").replaceChildren(...seats.map(row));
  }

  tell(news) {
    this.hush();
    Object.assign($("hint"), { className: "news", textContent: news });
    this.#newsTimer = setTimeout(() => {
      this.hush();
      this.#advise();
    }, NEWS_MILLISECONDS);
  }

  hush() {
    clearTimeout(this.#newsTimer);
    this.#newsTimer = null;
  }

  #advise() {
    const advice = adviceFor(this.#view, this.#layout);
    // A screen reader repeats the line whenever it is set.
    if ($("hint").textContent !== advice) Object.assign($("hint"), { className: "", textContent: advice });
  }
}
