import { type Timer, waitAtMost } from "../common.js";
import { lost, Refusal } from "../refusal.js";
import type { TransportName } from "../settings.js";
import type { Message } from "../wire.js";

export interface TransportOwner {
  onOpen(): void;
  onMessage(message: Message): void;
  /** Nothing has come for a while. */
  onQuiet(): void;
  onEnd(reason: Refusal, isFinal: boolean): void;
}

const garbled = () => lost("The server sent something that is not a Reynard message.");

// A transport is one connection. It carries whole messages and knows nothing of their meaning. It calls
// `onEnd(reason, isFinal)` at most once, never after `close` or `abandon`, and delivers nothing afterwards.
export abstract class Transport {
  abstract readonly name: TransportName;
  hasEnded = false;
  hasOpened = false;
  hasReceived = false;
  fellSilent = false;
  #owner: TransportOwner;
  #heartbeat: Timer;
  #quietBeats = 0;

  constructor(owner: TransportOwner) {
    this.#owner = owner;
  }

  abstract get isOpen(): boolean;
  abstract send(frame: string, packed?: ArrayBuffer): void;
  protected abstract hangUp(code: number): unknown;

  drop(reason: Refusal, isFinal = false) {
    if (this.hasEnded) return;
    this.abandon();
    this.#owner.onEnd(reason, isFinal);
  }

  dropAsSilent(reason: Refusal) {
    this.fellSilent = true;
    this.drop(reason);
  }

  abandon() {
    // Not 1000, which tells the server that the user has left on purpose.
    this.#stop(4000);
  }

  async close() {
    if (this.hasEnded) return;
    // A dead server never confirms it.
    await waitAtMost(2, this.#stop(1000));
  }

  protected opened(interval: number) {
    if (this.hasEnded) return;
    this.hasOpened = true;
    this.watch(interval);
    this.#owner.onOpen();
  }

  // Counts beats rather than time, so a throttled or suspended tab doesn't take its own sleep for a dead server.
  watch(interval: number) {
    clearInterval(this.#heartbeat);
    this.#heartbeat = setInterval(() => {
      this.#quietBeats += 1;
      if (this.#quietBeats === 2) this.#owner.onQuiet();
      if (this.#quietBeats === 4) this.dropAsSilent(lost("The server has stopped answering."));
    }, interval * 500);
  }

  protected received(frame: string | ArrayBuffer) {
    if (this.hasEnded) return;
    [this.hasReceived, this.#quietBeats] = [true, 0];
    try {
      this.#owner.onMessage(typeof frame === "string" ? JSON.parse(frame) : { bytes: new DataView(frame) });
    } catch (error) {
      console.error("Could not follow the server:", error);
      this.drop(garbled(), true);
    }
  }

  #stop(code: number) {
    this.hasEnded = true;
    clearInterval(this.#heartbeat);
    return this.hangUp(code);
  }
}

export function closeReason(code: number): [reason: Refusal, isFinal: boolean] {
  if (code === 1012) return [new Refusal("serverStopped", "The server has stopped."), false];
  if (code === 1009) return [lost("A message was too large."), true];
  return [lost(), code === 1002 || code === 1007];
}
