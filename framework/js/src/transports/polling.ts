import { ignore, waitAtMost } from "../common.js";
import { lost, Refusal } from "../refusal.js";
import type { Settings } from "../settings.js";
import { pollUrlOf } from "../urls.js";
import { closeReason, Transport, type TransportOwner } from "./transport.js";

export const POLLING_TRIES = 5;
// In UTF-16 units, and so at most 12 kB: far below what a server takes in one request.
const BATCH_LENGTH = 4000;
// Anything else is not the server's, such as the sign-in page of a wireless network.
const RESPONSES = { open: /^[\w-]{32}\n$/, receive: /^(open|closed \d+)\n/, send: /^$/ };

const isFinal = (error: unknown) => error instanceof Refusal && "isFinal" in error;

export class PollingTransport extends Transport {
  readonly name = "polling";
  #url: string;
  #id: string | undefined;
  #outbox: string[] = [];
  #sends = 0;
  #sending: Promise<void> | null = null;
  #batchLength = BATCH_LENGTH;
  #patience: number;
  #stopped = new AbortController();

  constructor({ url, connectTimeout, heartbeatInterval }: Settings, owner: TransportOwner, openingTries: number) {
    super(owner);
    [this.#url, this.#patience] = [pollUrlOf(url), connectTimeout * 1000];
    this.#listen(heartbeatInterval, openingTries).catch((error) => this.#fail(error));
  }

  get isOpen() {
    return this.hasOpened && !this.hasEnded;
  }

  send(frame: string) {
    this.#outbox.push(frame);
    this.#sending ??= this.#sendAll().catch((error) => this.#fail(error));
  }

  protected async hangUp(code: number) {
    // As on a socket, what was sent before a deliberate close still arrives.
    if (code === 1000 && this.#sending) await waitAtMost(1, this.#sending);
    this.#stopped.abort();
    await this.#sayGoodbye(code);
  }

  #sayGoodbye(code: number) {
    if (!this.#id) return;
    const options = { method: "POST", body: `${this.#id} ${code}`, keepalive: true, signal: AbortSignal.timeout(2000) };
    return fetch(`${this.#url}close`, options).catch(ignore);
  }

  async #listen(heartbeatInterval: number, openingTries: number) {
    this.#id = (await this.#post("open", "", openingTries)).trim();
    this.opened(heartbeatInterval);
    for (let seen = 0; !this.hasEnded; ) {
      // Each line ends in a newline, so a last one without it has been cut short, and comes again.
      const [status, ...frames] = (await this.#post("receive", `${this.#id} ${seen}`)).split("\n").slice(0, -1);
      seen += frames.length;
      // One turn each, as on a socket.
      for (const frame of frames) await this.received(frame);
      if (status !== "open") this.drop(...closeReason(Number(status?.split(" ")[1])));
    }
  }

  async #sendAll() {
    // What is sent in one go shares a request.
    await null;
    while (this.#outbox.length) {
      let [count, length] = [1, this.#outbox[0].length];
      while (count < this.#outbox.length && (length += this.#outbox[count].length + 1) <= this.#batchLength) count += 1;
      try {
        await this.#post("send", [`${this.#id} ${this.#sends + 1}`, ...this.#outbox.slice(0, count)].join("\n"));
        this.#outbox.splice(0, count);
        this.#sends += 1;
      } catch (error) {
        // This server takes less at once.
        if (!isFinal(error) || count === 1) throw error;
        this.#batchLength /= 4;
      }
    }
    this.#sending = null;
  }

  // The server applies a repeated request once, so any failure can be retried.
  async #post(verb: keyof typeof RESPONSES, body: string, tries = POLLING_TRIES): Promise<string> {
    for (let failures = 1; ; failures += 1) {
      let status: number | null;
      // A poll may wait, and the heartbeat watches it. Nothing else would notice a send that hangs.
      const attempt = new AbortController();
      const giveUp = () => attempt.abort();
      const timer = verb === "send" ? setTimeout(giveUp, this.#patience) : undefined;
      this.#stopped.signal.addEventListener("abort", giveUp);
      try {
        if (this.#stopped.signal.aborted) giveUp();
        const response = await fetch(this.#url + verb, { method: "POST", body, cache: "no-store", signal: attempt.signal });
        status = response.status;
        const text = await response.text();
        if (status === (verb === "send" ? 204 : 200) && RESPONSES[verb].test(text)) return text;
      } catch {
        status = null;
      } finally {
        clearTimeout(timer);
        this.#stopped.signal.removeEventListener("abort", giveUp);
      }
      if (status === 410 || this.hasEnded) throw lost();
      if (status === 413) throw Object.assign(lost("A message was too large."), { isFinal: true });
      if (failures >= tries) {
        const cause = status ? `with status ${status}` : "without a response";
        throw new Refusal("pollingFailed", `${failures} requests in a row to ${this.#url} failed, the last ${cause}.`);
      }
      await new Promise((resolve) => setTimeout(resolve, 50 * 2 ** failures));
    }
  }

  #fail(error: unknown) {
    this.drop(error instanceof Refusal ? error : lost(), isFinal(error));
  }
}
