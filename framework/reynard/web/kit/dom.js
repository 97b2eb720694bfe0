// Builds parts of a page. Strings go in through `append`, so whatever a user wrote stays text.

/** @typedef {Node | string | number | false | null | undefined} Child */

/** @param {Child[]} children */
const shown = (children) => children.flatMap((child) => (child instanceof Node ? child : child || child === 0 ? String(child) : []));

/**
 * The element with that id. It throws if there is none.
 * @param {string} id
 */
export function $(id) {
  const found = document.getElementById(id);
  if (!found) throw new TypeError(`The page has no element with the id "${id}".`);
  return found;
}

/**
 * Makes an element. Strings among its children become text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | (Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & {style?: string})} [properties] A string is the class.
 * @param {Child[]} children False, null and undefined are left out.
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  if (properties) Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  node.append(...shown(children));
  return node;
}

/**
 * Replaces a node's children, which are taken as in `element`.
 * @param {Element} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...shown(children));
}

/**
 * A user's text, isolated so that right-to-left writing cannot reorder what is around it.
 * @param {Child} text
 */
export const quoted = (text) => element("bdi", {}, text);

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();
const FOCUSABLE = "button, a[href], input, select, textarea, [tabindex]";

/**
 * Fills a node with what `draw` returns, and keeps the focus. It does that only if `data` has changed, so that somebody
 * else's move does not take a click away.
 * @param {Element} node
 * @param {unknown} data
 * @param {() => Child[]} draw
 */
export function redraw(node, data, draw) {
  const key = JSON.stringify([data]);
  if (drawnFrom.get(node) === key) return;
  const controls = () => /** @type {HTMLElement[]} */ ([...node.querySelectorAll(FOCUSABLE)]);
  const focused = controls().findIndex((control) => control === document.activeElement);
  fill(node, ...draw());
  drawnFrom.set(node, key);
  controls()[focused]?.focus({ preventScroll: true });
}
