// The line in which to write. A message is either delivered, or shown in the log with what became of it.

import { load, onLeaving, save } from "./storage.js";

export class ChatForm {
  #input;
  #log;
  #explain;
  #client = null;
  #unanswered = new Set();

  constructor(form, log, explain) {
    [this.#input, this.#log, this.#explain] = [form.querySelector("input"), log, explain];
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send();
    });
    const { draft = "", unanswered = [] } = load("chat") ?? {};
    this.#input.value = draft;
    for (const { text } of unanswered) log.report("error", "May not have been sent", text);
    onLeaving(() => save("chat", { draft: this.#input.value, unanswered: [...this.#unanswered] }));
  }

  use(client) {
    this.#client = client;
    client.on("statusChanged", (status) => {
      if (status === "connected") for (const message of this.#unanswered) message.mayHaveGone = true;
    });
  }

  async #send() {
    const [client, log, text] = [this.#client, this.#log, this.#input.value.trim()];
    if (!text) return;
    const message = { text, mayHaveGone: client.status === "connected" };
    const waiting = client.status === "reconnecting" ? log.report("note", "Waiting to send", text) : null;
    this.#input.value = "";
    this.#unanswered.add(message);
    log.scrollToEnd();
    try {
      await client.publicMessage(text);
    } catch (error) {
      const isCutOff = error.code === "connectionClosed";
      const isUnknown = error.code === "outcomeUnknown" || (isCutOff && message.mayHaveGone);
      if (isUnknown) log.report("error", "May not have been sent", text);
      else log.report("error", "Not sent", text, isCutOff ? "" : this.#explain(error));
      this.#input.value ||= text;
    }
    waiting?.remove();
    this.#unanswered.delete(message);
  }
}
