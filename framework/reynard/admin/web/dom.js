// Everything on the page is made here, from nodes and text. Nothing is ever parsed as HTML.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

export const button = (text, onclick, className = "") => element("button", { type: "button", onclick, className }, text);
export const bar = (title, ...tools) => element("div", { className: "bar" }, element("h2", {}, title), tools);
export const card = (title, ...content) => element("section", { className: "card" }, element("h3", {}, title), content);
export const hint = (text) => element("p", { className: "faint" }, text);
export const link = (text, page, parameters) => element("a", { href: `#${page}?${new URLSearchParams(parameters)}` }, text);
export const option = (text, value = text) => element("option", { value }, text);

export const code = (text) => element("code", {}, text);

/** The class for the outcome of a reload or of an audited request. */
export const toneOf = (outcome) => ({ ok: "good", partial: "warning" })[outcome] ?? "problem";
export const noAnswerFrom = (nodes) => `No answer from ${nodes.length === 1 ? "the node" : "the nodes"} ${nodes.join(", ")}.`;
export const count = (number) => number.toLocaleString("en", { maximumFractionDigits: number < 100 ? 1 : 0 });
export const moment = (seconds) => new Date(seconds * 1000).toLocaleString();
export const milliseconds = (seconds) => `${(seconds * 1000).toLocaleString("en", { maximumSignificantDigits: 3 })} ms`;

/** Wraps `draw` so that the same data is not drawn again, which would lose the focus and any selection. */
export function whenChanged(draw) {
  let shown;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== shown) draw(data);
    shown = text;
  };
}

let toastTimer;

export function toast(text) {
  const place = document.getElementById("toast");
  place.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (place.textContent = ""), 6000);
}
