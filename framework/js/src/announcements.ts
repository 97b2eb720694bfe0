import type { Client } from "./client.js";

/** Shows each announcement in a banner of the class `reynard-announcement`. Gives a function that stops that. */
export function showAnnouncements(client: Client): () => void {
  return client.on("announcement", ({ text }) => {
    document.querySelector(".reynard-announcement")?.remove();
    const banner = Object.assign(document.createElement("div"), { className: "reynard-announcement", role: "alert" });
    banner.style.cssText = `position: fixed; inset: 0 0 auto; z-index: 9999; display: flex; gap: 1em; align-items: start;
      justify-content: center; max-height: 40vh; overflow: auto; overflow-wrap: anywhere; padding: .7em 1em;
      background: #fde68a; color: #1c1917; font: 600 16px/1.4 system-ui, sans-serif`;
    const close = Object.assign(document.createElement("button"), { ariaLabel: "Dismiss", onclick: () => banner.remove() });
    close.style.cssText = "all: unset; outline: revert; flex: none; padding: 0 .5em; cursor: pointer";
    close.append("✕");
    banner.append(text, close);
    document.body.append(banner);
  });
}
