// Modal dialogs. One shows its own refusals, since it covers the notices.

import { button, element, explain, onSubmit } from "../reynard-kit.js";

export class Dialog {
  #error = element("p", { className: "error", role: "alert" });
  #body = element("div", { className: "stack" });
  #node = element("dialog", { className: "card" }, this.#body);
  #isBusy = false;

  constructor(title) {
    const heading = element("span", { id: "dialogTitle" }, title);
    this.#body.append(element("h2", {}, heading, button("Close", () => this.#node.close(), "quiet")), this.#error);
    this.#node.setAttribute("aria-labelledby", heading.id);
    this.#node.onclose = () => this.#node.remove();
  }

  // A button that closes the dialog once its work has succeeded.
  action(label, work, className = "quiet") {
    return button(label, () => this.#run(work), className);
  }

  form(label, work, ...fields) {
    const form = element("form", { className: "stack" }, ...fields, element("button", { className: "primary" }, label));
    onSubmit(form, (values) => this.#run(() => work(values)));
    return form;
  }

  show(...parts) {
    document.querySelector("dialog")?.remove();
    this.#error.before(...parts.filter(Boolean));
    document.body.append(this.#node);
    this.#node.showModal();
    this.#node.querySelector("input")?.focus();
  }

  async #run(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      await work();
      this.#node.close();
    } catch (error) {
      if (error.name !== "Refusal") throw error;
      this.#error.textContent = explain(error);
    } finally {
      this.#isBusy = false;
    }
  }
}

export function ask(title, label, work, ...fields) {
  const dialog = new Dialog(title);
  dialog.show(dialog.form(label, work, ...fields));
}
