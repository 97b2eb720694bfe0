// Shows the server's errors over the page, while it runs with --reload. Only the server's own machine can get them.

/**
 * @typedef {{message: string, offer: string | null, names: string[], count: number}} FailedReload
 * @typedef {{reload: FailedReload | null, errors: {message: string, traceback: string, count: number}[]}} Report
 */

const STYLE = `
  :host { all: initial }
  section { position: fixed; inset: auto 12px 12px; z-index: 2147483647; box-sizing: border-box; max-width: 60rem;
    max-height: 60vh; margin: auto; padding: 4px 18px 16px; overflow: auto; border-top: 4px solid #f87171;
    border-radius: 8px; background: #1c1917; color: #fafaf9; font: 15px/1.45 system-ui, sans-serif;
    box-shadow: 0 4px 24px #0008; overflow-wrap: anywhere }
  h2 { margin: 12px 0 4px; color: #fca5a5; font-size: 1em }
  pre { margin: 0; white-space: pre-wrap; font: 13px/1.45 ui-monospace, monospace }
  p, ul { margin: 8px 0 }
  button { padding: 6px 14px; border: 0; border-radius: 6px; background: #44403c; color: inherit; font: inherit; cursor: pointer }
  .dismiss { position: sticky; top: 8px; float: right; margin: 8px 0 0 12px }
  .afresh { background: #b91c1c }`;

const host = document.createElement("reynard-errors");
const root = host.attachShadow({ mode: "open" });
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);
root.adoptedStyleSheets = [sheet];
let dismissed = "";

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(reload: FailedReload, socket: WebSocket) => HTMLElement[]} */
function describeReload({ message, offer, names, count }, socket) {
  const parts = [element("h2", {}, "The reload has a problem"), element("pre", {}, message)];
  // In a frame, another site could put the button under the author's click.
  if (offer === null || window.top !== window) return parts;
  const lost = count > names.length ? [...names, `and ${count - names.length} more`] : names;
  return [
    ...parts,
    element("p", {}, "Add a migrate method and save, or start these afresh. That drops their state and timers for good:"),
    element("ul", {}, ...lost.map((name) => element("li", {}, name))),
    element("button", { className: "afresh", onclick: () => socket.send(offer) }, "Start afresh"),
  ];
}

/** @type {(report: Report, socket: WebSocket) => void} */
function show({ reload, errors }, socket) {
  const parts = reload === null || JSON.stringify(reload) === dismissed ? [] : describeReload(reload, socket);
  if (reload === null) dismissed = "";
  for (const { message, traceback, count } of errors) {
    parts.push(element("h2", {}, count > 1 ? `${message} (${count} times)` : message), element("pre", {}, traceback));
  }
  if (parts.length === 0) return host.remove();
  const onclick = () => {
    dismissed = JSON.stringify(reload);
    socket.send("dismiss");
    host.remove();
  };
  const dismiss = element("button", { className: "dismiss", onclick }, "Dismiss");
  root.replaceChildren(element("section", { role: "alert" }, dismiss, ...parts));
  if (!host.isConnected) document.documentElement.append(host);
}

async function listen() {
  const again = () => setTimeout(listen, 2000);
  const response = await fetch(new URL("development.json", import.meta.url)).catch(() => null);
  if (response === null || response.status >= 500) return void again();
  if (!response.ok) return host.remove();
  const socket = new WebSocket((await response.json()).url);
  let wasOpen = false;
  socket.onmessage = ({ data }) => {
    wasOpen = true;
    show(JSON.parse(data), socket);
  };
  // One that never opened is out of this browser's reach, as when the server is in a container.
  socket.onclose = () => wasOpen && again();
}

if (/^(127\.0\.0\.1|\[::1\]|(.+\.)?localhost)$/.test(location.hostname)) void listen();
