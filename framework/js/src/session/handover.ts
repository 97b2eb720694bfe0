// Passes a session from one page to the next in the same tab.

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

export function leaveHandover(settings: Settings, handover: Handover): boolean {
  try {
    sessionStorage.setItem(handoverKey(settings), JSON.stringify(handover));
    return true;
  } catch {
    return false;
  }
}
