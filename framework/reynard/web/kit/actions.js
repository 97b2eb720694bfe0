// Listeners for buttons and forms, which act once on a double click and show what is refused.

import { element } from "./dom.js";
import { complain } from "./notices.js";

/** @param {Event | undefined} event */
const isSecondClick = (event) => event instanceof MouseEvent && event.detail > 1;

/**
 * Gives a listener that runs `work`, and shows its refusal. It ignores the second half of a double click, and any click
 * while `work` is under way.
 * @param {(event?: Event) => unknown} work
 * @returns {(event?: Event) => Promise<void>}
 */
export function action(work) {
  let isBusy = false;
  return async (event) => {
    // The answer may come between the two clicks, and put another button under the pointer.
    if (isBusy || isSecondClick(event)) return;
    const control = event?.currentTarget instanceof Element ? event.currentTarget : null;
    isBusy = true;
    // Not `disabled`, which would drop the focus.
    control?.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      complain(error);
    } finally {
      isBusy = false;
      control?.removeAttribute("aria-busy");
    }
  };
}

/**
 * Makes a button that runs an `action`. For one that is meant to be clicked fast, use `element`.
 * @param {import("./dom.js").Child} label
 * @param {(event?: Event) => unknown} work
 * @param {Parameters<typeof element<"button">>[1]} [properties] As for `element`.
 */
export function button(label, work, properties) {
  return Object.assign(element("button", properties, label), { type: "button", onclick: action(work) });
}

/**
 * Runs an `action` with the form's fields, by name, when it is submitted and valid. It works in a sandboxed frame too.
 * @param {HTMLFormElement} form
 * @param {(fields: Record<string, HTMLInputElement>) => unknown} work
 */
export function onSubmit(form, work) {
  const run = action(() => work(/** @type {Record<string, HTMLInputElement>} */ (/** @type {unknown} */ (form.elements))));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    if (!isSecondClick(event) && form.reportValidity()) run(event);
  };
  form.onsubmit = submit;
  // A sandboxed frame gets no submit event, but Enter still clicks the button.
  for (const control of form.querySelectorAll("button")) if (control.type === "submit") control.onclick = submit;
}
