import type { Untyped } from "./common.js";
import type { Room } from "./room.js";
import type { Unsubscribe } from "./shapes.js";

export type Listener = (data: Untyped, room: Untyped) => unknown;

/** A listener that fails is reported, and stops nothing else. */
export function notify(name: string, listener: Listener, data?: unknown, room?: Room | null) {
  const report = (error: unknown) => console.error(`A listener for ${name} failed:`, error);
  try {
    const result = listener(data, room);
    if (result instanceof Promise) result.catch(report);
  } catch (error) {
    report(error);
  }
}

export class Listeners {
  #byName = new Map<string, Set<{ listener: Listener }>>();

  add(name: string, listener: Listener): Unsubscribe {
    if (typeof listener !== "function") throw new TypeError(`The listener for ${name} is not a function.`);
    const entry = { listener };
    const entries = this.#byName.get(name) ?? new Set();
    this.#byName.set(name, entries.add(entry));
    return () => {
      if (entries.delete(entry) && !entries.size) this.#byName.delete(name);
    };
  }

  has(name: string) {
    return this.#byName.has(name);
  }

  emit(name: string, data?: unknown, room: Room | null = null) {
    const entries = this.#byName.get(name);
    if (!entries) return;
    for (const entry of [...entries]) if (entries.has(entry)) notify(name, entry.listener, data, room);
  }
}
