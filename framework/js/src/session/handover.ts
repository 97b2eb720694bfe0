// Passes a session from one page to the next in the same tab.

import type { Timer } from "../common.js";
import type { Settings } from "../settings.js";
import type { Variables } from "../shapes.js";

export interface Cluster {
  urls: string[];
  lease: number;
}

/** For the node at its `url`. It `isLive` if it came on a live connection, with no message missed. */
export interface Ticket {
  url: string;
  token: string;
  isLive: boolean;
}

/** What the answer to a resume does not repeat. */
export interface Keepsakes {
  token: string | null;
  guestToken: string | null;
  /** What `GuestMemory` held. */
  heldGuest: string | null;
  variables: Variables;
}

export interface Handover extends Keepsakes {
  resumeToken: string | null;
  seen: number | undefined;
  url: string;
  cluster: Cluster | undefined;
  ticket: Ticket | null;
  isPolling: boolean;
}

const LEAVING_TIME = 2;

// The games of one server share an origin, and so a tab's storage.
const handoverKey = ({ url }: Settings) => `reynard ${url} ${location.pathname}`;

// Tokens are in storage only between two pages. So a duplicated tab has none, and can't take the seat of the first.
export function takeHandover(settings: Settings): Handover | null {
  try {
    const stored = sessionStorage.getItem(handoverKey(settings));
    sessionStorage.removeItem(handoverKey(settings));
    return JSON.parse(stored ?? "null");
  } catch {
    return null; // Storage is blocked, or this is not a browser.
  }
}

function leaveHandover(settings: Settings, handover: Handover | null): boolean {
  if (!handover) return false;
  try {
    sessionStorage.setItem(handoverKey(settings), JSON.stringify(handover));
    return true;
  } catch {
    return false;
  }
}

/** Leaves the handover for the next page when this one goes, and tells `onHidden` whether that has worked. */
export function handOverOnLeaving(
  settings: Settings,
  handover: () => Handover | null,
  onHidden: (isKept: boolean) => void,
  signal: AbortSignal,
): void {
  let timer: Timer;
  const beforeUnload = () => {
    clearTimeout(timer);
    // The page may stay after all, as it does for a download.
    if (leaveHandover(settings, handover())) timer = setTimeout(() => takeHandover(settings), LEAVING_TIME * 1000);
  };
  const pageHide = () => {
    clearTimeout(timer);
    onHidden(leaveHandover(settings, handover()));
  };
  // On the way back to a page that it has cached, Firefox loses what is stored as late as `pagehide`.
  globalThis.addEventListener?.("beforeunload", beforeUnload, { signal });
  globalThis.addEventListener?.("pagehide", pageHide, { signal });
  // A page that the Back button has thawed reconnects as after any drop.
  globalThis.addEventListener?.("pageshow", ({ persisted }) => persisted && takeHandover(settings), { signal });
}
