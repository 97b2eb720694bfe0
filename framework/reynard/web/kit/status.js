// <reynard-status>: whether the page is connected.

import { KitElement, listen } from "./base.js";
import { changes, page } from "./page.js";

/** @type {Record<string, string>} */
const TEXTS = { connecting: "Connecting…", connected: "Connected", reconnecting: "Reconnecting…", closed: "Not logged in" };

export class StatusElement extends KitElement {
  build() {
    this.role = "status";
  }

  follow() {
    const draw = () => {
      const status = page.client?.status ?? (page.screen === "connecting" ? "connecting" : "closed");
      // Written only when it changes, or a screen reader would repeat it.
      if (this.dataset.status !== status) this.textContent = TEXTS[status] ?? TEXTS.connecting;
      this.dataset.status = status;
    };
    draw();
    return [listen(changes, "change", draw)];
  }
}
