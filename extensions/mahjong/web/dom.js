// Whatever a user wrote goes into the page as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

const drawnFrom = new WeakMap();

// Redraws only when `data` has changed, so that a click or the focus is not lost to somebody else's move.
export function redraw(node, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(node) === key) return;
  drawnFrom.set(node, key);
  node.replaceChildren(...draw().filter(Boolean));
}

let toastTimer;

export function toast(text) {
  $("toast").textContent = text;
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 5000);
}

// The door tells of a closed connection, and a toast would outlast the next login.
export const attempt = (request) => request.catch(({ code, message }) => (code === "connectionClosed" ? undefined : toast(message)));
export const points = (number) => number.toLocaleString("en").replace("-", "−");
export const signed = (number) => (number > 0 ? "+" : "") + points(number);
