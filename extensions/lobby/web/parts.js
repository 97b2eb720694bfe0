// The lines and fields that the lobby's lists and dialogs are made of.

import { action, element } from "../reynard-kit.js";

export const small = (...children) => element("small", {}, ...children);

export const field = (label, properties) => element("label", {}, label, element("input", { autocomplete: "off", ...properties }));

export const words = (...lines) => element("span", "words", ...lines);

export const row = (work, ...children) => element("button", { type: "button", className: "row", onclick: action(work) }, ...children);

export const item = (...children) => element("li", {}, ...children);

// Variables and profile fields hold any JSON that a client chose.
export const textOf = (value) => (typeof value === "string" ? value.slice(0, 200) : "");
