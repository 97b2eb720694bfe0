import { button, element, option, toast } from "./dom.js";

/** Runs `work` when the form is sent, and shows what it throws in the form's `.problem`. */
export function submitting(form, work) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const [problem, send] = [form.querySelector(".problem"), form.querySelector(".primary")];
    problem.textContent = "";
    send.disabled = true;
    try {
      await work();
    } catch (error) {
      problem.textContent = error.message;
    }
    send.disabled = false;
  };
  return form;
}

export const problemLine = () => element("p", { className: "problem", role: "alert" });

function parseJson(text, label) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${label} is not JSON: ${error.message}`);
  }
}

/**
 * A labelled input, with `read()`, which gives undefined if it is empty.
 * `type` is an input's, or "json". `choices` are pairs of a text and any value.
 */
export function field(name, label, { type = "text", choices, ...properties } = {}) {
  const options = choices?.map(([text], index) => option(text, index));
  const input = choices
    ? element("select", { ariaLabel: label, ...properties }, options)
    : element(type === "json" ? "textarea" : "input", type === "json" ? properties : { type, ...properties });
  function read() {
    if (choices) return choices[input.value]?.[1];
    if (type === "checkbox") return input.checked;
    if (input.value === "") return undefined;
    return type === "json" ? parseJson(input.value, label) : type === "number" ? input.valueAsNumber : input.value;
  }
  const node = element("label", {}, type === "checkbox" ? [input, label] : [label, input]);
  return { name, input, node, read };
}

export const valuesOf = (fields) => Object.fromEntries(fields.map((each) => [each.name, each.read()]));

/** Asks in a dialog. `act` gets the fields' values, and gives the sentence that reports its success. */
export function ask({ title, note, fields = [], verb, act }) {
  const dialog = element("dialog", { className: "card", onclose: () => dialog.remove() });
  const send = element("button", { className: "primary" }, verb);
  const buttons = element("div", { className: "bar" }, button("Cancel", () => dialog.close()), send);
  const heading = [element("h2", {}, title), note && element("p", {}, note)];
  const form = element("form", {}, heading, fields.map((each) => each.node), problemLine(), buttons);
  submitting(form, async () => {
    toast(await act(valuesOf(fields)));
    dialog.close();
  });
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
}
