// Remembers guests in the browser. Each open tab is another one, and a new tab takes up one whose tab has closed.

import { ignore } from "../common.js";

interface Remembered {
  name: string;
  guestToken: string;
  usedAt: number;
}

type Release = () => void;

const ANSWER_TIME = 300;
const LAST_IN_TAB = "reynard last guest";

/** Holds `name` against other tabs. With `isMine`, it waits for the page that this one has replaced to let go. */
function lock(name: string, isMine: boolean): Promise<Release | null> {
  // Plain HTTP, as at a party on a home network, has no Web Locks.
  if (!navigator.locks) return lockByAsking(name, isMine);
  return new Promise((resolve) => {
    const keep = (held: Lock | null) => (held ? new Promise<void>((release) => resolve(release)) : resolve(null));
    navigator.locks.request(name, { ifAvailable: !isMine }, keep).catch(() => resolve(null));
  });
}

function lockByAsking(name: string, isMine: boolean): Promise<Release | null> {
  const channel = new BroadcastChannel(name);
  return new Promise((resolve) => {
    const timer = setTimeout(take, isMine ? 0 : ANSWER_TIME);
    function take() {
      channel.onmessage = ({ data }) => data === "free?" && channel.postMessage("held");
      resolve(() => channel.close());
    }
    if (isMine) return take();
    // Also when another tab asks at the same time: two new guests are better than one in two tabs.
    channel.onmessage = () => {
      clearTimeout(timer);
      channel.close();
      resolve(null);
    };
    channel.postMessage("free?");
  });
}

/** One client's hold on a remembered guest. Where storage is blocked, it remembers nobody. */
export class GuestMemory {
  #url: string;
  #lock: Promise<Release | null> | null = null;
  /** The storage key of the guest whom this client holds. */
  held: string | null = null;

  constructor(url: string) {
    this.#url = url;
  }

  #prefix(zone: string) {
    return `reynard guest ${JSON.stringify([this.#url, zone])} `;
  }

  /** The token of a guest whom no other tab holds: one of that name, or else this tab's last, or else the latest. */
  async take(zone: string, nick: string | undefined): Promise<string | undefined> {
    void this.release();
    for (const [item, { guestToken }] of this.#candidates(zone, nick?.trim().toLowerCase())) {
      if (await (this.#lock = lock(item, false))) {
        this.held = item;
        return guestToken;
      }
    }
    return undefined;
  }

  #candidates(zone: string, name: string | undefined): [string, Remembered][] {
    try {
      const items = Object.keys(localStorage).filter((item) => item.startsWith(this.#prefix(zone)));
      const guests = items.map((item): [string, Remembered] => [item, JSON.parse(localStorage[item])]);
      const last = sessionStorage.getItem(LAST_IN_TAB);
      const rank = ([item, guest]: [string, Remembered]) => (guest.name.toLowerCase() === name ? 2 : Number(item === last));
      return guests.sort((one, other) => rank(other) - rank(one) || other[1].usedAt - one[1].usedAt);
    } catch {
      return [];
    }
  }

  remember(zone: string, { key, name }: { key: string; name: string }, guestToken: string) {
    const item = this.#prefix(zone) + key;
    // First, so that no other tab finds it free.
    this.hold(item);
    try {
      localStorage.setItem(item, JSON.stringify({ name, guestToken, usedAt: Date.now() } satisfies Remembered));
      sessionStorage.setItem(LAST_IN_TAB, item);
    } catch {
      // Blocked or full.
    }
  }

  hold(item: string) {
    if (item === this.held || !globalThis.document) return;
    void this.release();
    [this.held, this.#lock] = [item, lock(item, true)];
  }

  /** For a guest who has registered, or whose token is refused. */
  forget() {
    if (this.held) localStorage.removeItem(this.held);
    void this.release();
  }

  release(): Promise<void> {
    const pending = this.#lock;
    this.held = this.#lock = null;
    return Promise.resolve(pending).then((release) => (release ?? ignore)());
  }
}
