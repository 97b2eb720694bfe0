// <reynard-notices>: short news at the edge of the page.

import { Refusal } from "../reynard.js";
import { KitElement } from "./base.js";
import { element, quoted } from "./dom.js";
import { onClient } from "./page.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{kind?: "info" | "error" | "announcement", seconds?: number, buttons?: HTMLElement[]}} NoticeOptions */

const MAX_OF_A_KIND = 3;
/** @type {Record<string, string>} */
const EXPLANATIONS = {
  badToken: "Your saved login has ended. Log in again.",
  connectionFailed: "The server can't be reached. Try again in a moment.",
  noSession: "Your session has ended. The server has restarted, or you were offline for too long.",
  outcomeUnknown: "The connection dropped, so that may not have worked.",
};

/**
 * A date and a time by this device's clock.
 * @param {number} seconds Since 1970.
 */
export const localTime = (seconds) => new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// The server does not know the player's time zone.
const SANCTION_END = /^(You are \w+ until )(\d{4}-\d\d-\d\d) (\d\d:\d\d) UTC/;

/**
 * Gives the words that `complain` would show. The end of a ban or a mute is in local time.
 * @param {{code: string, message: string}} refusal
 */
export function explain(refusal) {
  const { code, message } = refusal;
  if (Object.hasOwn(EXPLANATIONS, code)) return EXPLANATIONS[code];
  return message.replace(SANCTION_END, (_, start, day, time) => start + localTime(Date.parse(`${day}T${time}Z`) / 1000));
}

export class NoticesElement extends KitElement {
  build() {
    this.ariaLive = "polite";
  }

  follow() {
    return [
      onClient((client) => [
        client.on("announcement", ({ text }) => notice(quoted(text), { kind: "announcement", seconds: Infinity })),
        client.on("error", complain),
      ]),
    ];
  }
}

/**
 * Shows text or nodes, by default for 6 seconds, and gives the element. One with `buttons` stays until you `remove()` it.
 * @param {Child | Child[]} text
 * @param {NoticeOptions} [options]
 */
export function notice(text, { kind = "info", buttons = [], seconds = buttons.length ? Infinity : 6 } = {}) {
  const list = document.querySelector("reynard-notices") ?? document.body.appendChild(new NoticesElement());
  const card = element("div", `reynard-notice ${kind}`, element("p", {}, ...[text].flat()), ...buttons);
  if (kind === "error") card.role = "alert";
  if (!buttons.length) {
    card.append(element("button", { className: "dismiss", ariaLabel: "Dismiss", onclick: () => card.remove() }, "×"));
    const others = [...list.querySelectorAll(`.${kind} > .dismiss`)].map((dismiss) => dismiss.parentElement);
    for (const other of others) if (other?.textContent === card.textContent) other.remove();
    others.filter((other) => other?.isConnected).at(-MAX_OF_A_KIND)?.remove();
  }
  if (seconds < Infinity) setTimeout(() => card.remove(), seconds * 1000);
  return list.appendChild(card);
}

/**
 * Shows a refusal as a notice. Any other error is a fault in the page, and is thrown again.
 * @param {unknown} error
 */
export function complain(error) {
  if (!(error instanceof Refusal)) throw error;
  // The login says why the connection has closed.
  if (error.code !== "connectionClosed") notice(explain(error), { kind: "error" });
}
