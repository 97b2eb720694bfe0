// Whatever a user wrote goes into the page as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
