// The messages of the protocol, as they are once decoded.

import type { Untyped } from "./common.js";
import type { Reason } from "./refusal.js";

export interface Request {
  /** Only a request with an id is answered. */
  id?: number;
  op: string;
  cmd?: string;
  room?: number | string;
  ext?: string;
  data?: unknown;
  number?: number;
  seenAt?: number;
}

/** An answer has `re`, a core event has `event`, an extension's message has `msg`, and a binary frame has `bytes`. */
export interface Message {
  re?: number | null;
  ok?: Untyped;
  error?: Reason;
  event?: string;
  msg?: string;
  room?: number;
  data?: Untyped;
  time?: number;
  input?: number;
  tickRate?: number;
  isCompact?: boolean;
  bytes?: DataView;
}

export const LOGIN_OPS: readonly (string | undefined)[] = ["login", "register"];
