// Building blocks. Strings go into the page through `append`, so whatever a user wrote stays text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// Isolated, so that right-to-left text cannot reorder what is around it.
export const quoted = (text) => element("bdi", {}, text);

export const small = (...children) => element("small", {}, ...children);

export const button = (label, onclick, className = "quiet") =>
  element("button", { type: "button", className, onclick }, label);

export const field = (label, properties) =>
  element("label", {}, label, element("input", { autocomplete: "off", ...properties }));

export const words = (...lines) => element("span", { className: "words" }, ...lines);

export const row = (onclick, ...children) =>
  element("button", { type: "button", className: "row", onclick }, ...children);

export const item = (...children) => element("li", {}, ...children);

// Variables and profile fields hold any JSON that a client chose.
export const textOf = (value) => (typeof value === "string" ? value.slice(0, 200) : "");

export const timeOf = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function onSubmit(form, handle) {
  form.onsubmit = (event) => {
    event.preventDefault();
    handle(form.elements);
  };
}
