// Short news at the top of the page, and the place where failed requests end up.

import { $, element } from "./dom.js";

const MAX_PASSING = 3;
const ERROR_TEXT = {
  connectionFailed: "The server can't be reached. Try again in a moment.",
  outcomeUnknown: "The connection dropped, so that may not have worked.",
  badToken: "Your saved login has ended. Log in again.",
};

export const explain = (error) => ERROR_TEXT[error.code] ?? error.message;

// One with buttons stays until its caller removes it.
export function notice(text, ...buttons) {
  const card = element("div", { className: "card" }, element("p", {}, ...[text].flat()), ...buttons);
  $("notices")?.append(card);
  if (buttons.length) return card;
  card.classList.add("passing");
  [...document.querySelectorAll(".passing")].at(-MAX_PASSING - 1)?.remove();
  setTimeout(() => card.remove(), 4000);
  return card;
}

export function complain(error) {
  if (error.name !== "Refusal") throw error;
  if (error.code !== "connectionClosed") notice(explain(error)).classList.add("error");
}

// Makes a listener of async work, whose refusal the user then sees.
export const attempt = (work) => (...values) => work(...values).catch(complain);
