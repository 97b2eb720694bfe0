import { ignore, type Untyped } from "../common.js";
import { type Reason, Refusal, refusalFrom } from "../refusal.js";
import type { Request } from "../wire.js";

export interface Callbacks {
  accept?: (ok: Untyped) => void;
  reject?: (refusal: Refusal) => void;
  /** The binary form, for a transport that can carry it. */
  packed?: ArrayBuffer;
}

interface Entry extends Callbacks {
  id: number | undefined;
  op: string;
  frame: string;
  /** Its own id, or that of the last request before it. */
  place: number;
}

// Half an emoji, as `slice` can leave, is not Unicode: the server would refuse the whole frame.
const wellFormed = (json: string) => json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape.length > 2 ? "\ufffd" : escape));

/** Keeps requests until they are answered, so that those which a connection has lost can be sent again. */
export class Outbox {
  #limit: number;
  #queue: Entry[] = []; // Requests that the server cannot have taken.
  #written = new Map<number, Entry>(); // By id, those that it may have taken and has not answered.
  #followers: Entry[] = []; // Those without an id, written behind one of these. If that moves the user, the node drops them.
  #lastWritten = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get hasQueued(): boolean {
    return this.#queue.length > 0;
  }

  get hasUnanswered(): boolean {
    return this.#written.size > 0;
  }

  add(request: Request, callbacks: Callbacks, canWrite: boolean): void {
    const frame = wellFormed(JSON.stringify(request));
    if (!canWrite && this.#queue.length >= this.#limit) {
      throw new Refusal("busy", "Too many requests are waiting for the connection.");
    }
    this.#queue.push({ id: request.id, op: request.op, frame, place: 0, ...callbacks });
  }

  /** Gives the next request, which then counts as written. */
  takeNext(): { frame: string; packed?: ArrayBuffer } | undefined {
    const entry = this.#queue.shift();
    if (!entry) return undefined;
    entry.place = this.#lastWritten = entry.id ?? this.#lastWritten;
    if (entry.id) this.#written.set(entry.id, entry);
    else if (this.#written.size) this.#followers.push({ ...entry, packed: undefined });
    if (this.#followers.length > this.#limit) this.#followers.shift();
    return entry;
  }

  /** The op of a request that is written and not yet answered. */
  opOf(id: number): string | undefined {
    return this.#written.get(id)?.op;
  }

  settle(id: number, ok: unknown, error: Reason | undefined): void {
    const entry = this.#written.get(id);
    if (error) entry?.reject?.(refusalFrom(error));
    else entry?.accept?.(ok);
    this.#written.delete(id);
    const [oldest = Infinity] = this.#written.keys();
    while (this.#followers[0]?.place < oldest) this.#followers.shift();
  }

  /** Queues again, in their first order, the requests that came after that id. */
  rewind(lastTaken: number, withFollowers: boolean): void {
    const again = [...this.#written.values()].filter(({ place }) => place > lastTaken);
    for (const { place } of again) this.#written.delete(place);
    const followers = this.#followers.splice(0).filter(({ place }) => withFollowers && place >= lastTaken);
    this.#lastWritten = lastTaken;
    this.#queue = [...[...again, ...followers].sort((a, b) => a.place - b.place), ...this.#queue];
  }

  failWritten(reason: Reason): void {
    for (const { reject = ignore } of this.#written.values()) reject(refusalFrom(reason));
    this.#written.clear();
  }

  failAll(reason: Reason): void {
    this.failWritten(reason);
    for (const { reject = ignore } of this.#queue.splice(0)) reject(refusalFrom(reason));
  }
}
