import { ignore, now, type Timer, type Untyped } from "../common.js";
import { lost, type Reason, Refusal, refusalFrom } from "../refusal.js";
import type { Settings, TransportName } from "../settings.js";
import type { User } from "../shapes.js";
import { POLLING_TRIES, PollingTransport } from "../transports/polling.js";
import type { Transport, TransportOwner } from "../transports/transport.js";
import { WebSocketTransport } from "../transports/websocket.js";
import { pollUrlOf } from "../urls.js";
import { LOGIN_OPS, type Message, type Request } from "../wire.js";
import { type Cluster, type Handover, handOverOnLeaving, type Keepsakes, type Ticket } from "./handover.js";
import { type Callbacks, Outbox } from "./outbox.js";
import { pauseBefore, Search } from "./search.js";

/** The answer to a resume. */
export interface Resumed {
  resumeToken: string;
  lastRequest: number;
  reset: boolean;
  user: User;
  rooms: number[];
  cluster?: Cluster;
}

export interface SessionOwner {
  keepsakes(): Keepsakes;
  /** In seconds, the longest that one of the rooms keeps a seat. */
  longestWait(): number;
  onLive(resumed: Resumed | null): void;
  onAway(): void;
  onMessage(message: Message): void;
  onError(refusal: Refusal): void;
  onEnd(reason: Refusal | null): void;
}

// Of the request that a connection begins with: a resume, or a ping.
const GREETING_ID = 0;
const PASSING_TROUBLE = ["busy", "internalError", "storeUnavailable", "unavailable"];
const MAX_HOPS = 4;
const LOGIN_RESTARTS = 4;

// Numbers requests, counts messages, and replaces a transport that has dropped. It knows nothing of rooms.
export class Session {
  #settings: Settings;
  #owner: SessionOwner;
  #outbox: Outbox;
  #token: string | null;
  #seen: number | undefined;
  #isNewPage: boolean; // The count is the last page's, and this one knows nothing of what it stands for.
  #transport!: Transport;
  #url: string;
  #cluster: Cluster | undefined;
  #ticket: Ticket | null;
  #phase: "opening" | "live" | "moving" | "away" | "ended" = "opening";
  #timer: Timer;
  #search: Search | null = null;
  #hops = 0;
  #loginRestarts = 0;
  #lastTransport: TransportName | null = null; // The last that opened.
  #lastId = 0;
  #farewell: Refusal | null = null;
  #ending: Reason | null = null;
  #pageListeners = new AbortController();

  constructor(settings: Settings, handover: Handover | null, owner: SessionOwner) {
    this.#settings = settings;
    this.#owner = owner;
    this.#outbox = new Outbox(settings.maxQueuedRequests);
    this.#token = handover?.resumeToken ?? null;
    [this.#seen, this.#isNewPage] = [handover?.seen, Boolean(handover)];
    [this.#url, this.#cluster, this.#ticket] = [handover?.url ?? settings.url, handover?.cluster, handover?.ticket ?? null];
    // Or each reload would wait again for a WebSocket that says nothing.
    if (handover?.isPolling) this.#lastTransport = "polling";
    if (this.#token) this.#startSearch();
    this.#dial(this.#url);
    const { signal } = this.#pageListeners;
    const onHidden = (isKept: boolean) => (isKept ? this.#transport.drop(lost()) : this.#leavePage());
    if (settings.surviveReload) handOverOnLeaving(settings, () => this.#handover(), onHidden, signal);
    else globalThis.addEventListener?.("pagehide", () => this.#leavePage(), { signal });
  }

  #handover(): Handover | null {
    if (!this.#token) return null;
    const ticket = this.#ticket && { ...this.#ticket, isLive: false };
    const session = { resumeToken: this.#token, seen: this.#seen, url: this.#url, cluster: this.#cluster, ticket };
    return { ...this.#owner.keepsakes(), ...session, isPolling: this.#lastTransport === "polling" };
  }

  // Firefox has closed the socket by now, with a code that does not tell leaving from reloading.
  #leavePage() {
    const options = { method: "POST", body: this.#token, keepalive: true };
    if (this.#token) fetch(`${pollUrlOf(this.#url)}leave`, options).catch(ignore);
    this.#transport.close();
    this.#end(lost("The page was left."));
  }

  // `onOk` runs before the next message is handled, which a promise's callbacks may not.
  ask(request: Request, onOk: (ok: Untyped) => void = ignore): Promise<Untyped> {
    return new Promise((resolve, reject) => {
      const accept = (ok: Untyped) => {
        if (LOGIN_OPS.includes(request.op)) {
          [this.#token, this.#seen] = [ok.resumeToken, 1];
          this.#noteCluster(ok.cluster);
        }
        onOk(ok);
        resolve(ok);
      };
      this.#submit({ id: ++this.#lastId, ...request }, { accept, reject });
    });
  }

  get transport() {
    return this.#lastTransport;
  }

  tell(request: Request, packed?: ArrayBuffer) {
    // While it waits, the layouts may change; and behind an unanswered request, so may the default room.
    const mayPack = this.#canWrite && !this.#outbox.hasQueued && (request.room !== undefined || !this.#outbox.hasUnanswered);
    this.#submit(request, { packed: mayPack ? packed : undefined });
  }

  close() {
    const closing = this.#transport.close();
    this.#end(null);
    return closing;
  }

  #submit(request: Request, callbacks: Callbacks) {
    if (this.#ending) throw refusalFrom(this.#ending);
    this.#outbox.add(request, callbacks, this.#canWrite);
    this.#flush();
  }

  get #canWrite() {
    return this.#phase === "live" && this.#transport.isOpen;
  }

  #flush() {
    for (let next; this.#canWrite && (next = this.#outbox.takeNext()); ) this.#transport.send(next.frame, next.packed);
  }

  #dial(url: string, name = this.#lastTransport, isRetest = false): void {
    const { transport: chosen, connectTimeout } = this.#settings;
    const Kind = (chosen === "auto" ? name : chosen) === "polling" ? PollingTransport : WebSocketTransport;
    // A ticket works only once, so a handover is not hurried.
    const search = this.#phase === "moving" ? null : this.#search;
    let isProbing = false;
    const greet = () => {
      [isProbing, this.#lastTransport] = [false, transport.name];
      this.#greet();
    };
    const owner: TransportOwner = {
      onOpen: () => {
        // The socket may have failed only because the server was not back yet.
        if (transport.name === "polling" && this.#lastTransport === "websocket" && !isRetest) {
          transport.close();
          return this.#dial(url, "websocket", true);
        }
        // Some proxies accept the upgrade and then swallow the frames. A resume shows that, and is safe to repeat. A login is not.
        isProbing = chosen === "auto" && transport.name === "websocket" && !this.#token;
        if (isProbing) transport.send(JSON.stringify({ id: GREETING_ID, op: "ping" }));
        else greet();
      },
      onMessage: (message) => (isProbing && message.re === GREETING_ID ? greet() : this.#receive(message)),
      onQuiet: () => this.#phase === "live" && this.ask({ op: "ping" }).catch(ignore),
      onEnd: (reason, isFinal) => {
        const mayFallBack = chosen === "auto" && transport.name === "websocket" && !transport.hasReceived;
        if (mayFallBack && !(transport.fellSilent && search?.isHasty)) return this.#dial(url, "polling", isRetest);
        this.#recover(reason, isFinal);
      },
    };
    // After its first connection, the session does the retrying itself.
    const tries = this.#phase === "opening" && !this.#cluster ? POLLING_TRIES : 1;
    const transport: Transport = (this.#transport = new Kind({ ...this.#settings, url }, owner, tries));
    this.#url = url;
    this.#after(search?.timeout ?? connectTimeout, () => transport.dropAsSilent(lost()));
  }

  #after(seconds: number, action: () => void) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, seconds * 1000);
  }

  get #ticketHere() {
    return this.#ticket?.url === this.#url ? this.#ticket : null;
  }

  #greet() {
    if (!this.#token) {
      this.#outbox.rewind(0, true);
      return this.#goLive(null);
    }
    const ticket = this.#ticketHere;
    const [resumeToken, seen] = ticket ? [ticket.token, ticket.isLive ? 0 : undefined] : [this.#token, this.#seen];
    const data = { resumeToken, seen, reset: this.#isNewPage || undefined };
    this.#transport.send(JSON.stringify({ id: GREETING_ID, op: "resume", data }));
  }

  #goLive(resumed: Resumed | null) {
    clearTimeout(this.#timer);
    [this.#phase, this.#search] = ["live", null];
    this.#flush();
    this.#owner.onLive(resumed);
  }

  #noteCluster(cluster: Cluster | undefined) {
    this.#cluster = cluster;
    // A frozen node is then given up before its rooms have been adopted.
    if (cluster) this.#transport.watch(Math.min(0.4 * cluster.lease, this.#settings.heartbeatInterval));
  }

  #receive(message: Message) {
    const { re, ok, error, event } = message;
    if (event === "transfer") return this.#follow(message.data);
    if (this.#phase === "live" && this.#seen !== undefined) this.#seen += 1;
    if (event === "loggedOut" || event === "disconnected") this.#token = null;
    if (event === "disconnected") this.#farewell = refusalFrom(message.data);
    if (event === "cluster") this.#noteCluster(message.data);
    if (re === undefined) return this.#owner.onMessage(message);
    if (this.#phase !== "live") return error ? this.#refused(error) : this.#resumed(ok);
    if (re === null) return error && this.#owner.onError(refusalFrom(error));
    if (LOGIN_OPS.includes(this.#outbox.opOf(re))) this.#hops = this.#loginRestarts = 0;
    this.#outbox.settle(re, ok, error);
  }

  #follow({ url, ticket }: { url: string; ticket?: string }) {
    const isLive = this.#phase === "live";
    this.#transport.abandon();
    if (ticket && ticket !== this.#ticket?.token) {
      this.#ticket = { url, token: ticket, isLive };
      this.#seen = undefined; // The count was the old node's.
    }
    this.#url = url;
    if (isLive) this.#phase = "moving";
    if (isLive && this.#token) this.#startSearch();
    if (++this.#hops > MAX_HOPS || this.#search?.failed.has(url)) return this.#recover(lost(), false);
    this.#dial(url);
  }

  #refused(error: Reason) {
    if (error.code === "unavailable" && this.#search) this.#search.isAdopting = true;
    // The old token has the last word.
    const mayAskAgain = error.code === "noSession" && this.#ticketHere?.isLive;
    if (mayAskAgain) this.#ticket = null;
    this.#transport.drop(refusalFrom(error), !mayAskAgain && !PASSING_TROUBLE.includes(error.code));
  }

  #resumed(answer: Resumed) {
    const { resumeToken, lastRequest, reset, cluster } = answer;
    const byTicket = this.#ticketHere !== null;
    [this.#token, this.#ticket, this.#hops, this.#isNewPage] = [resumeToken, null, 0, false];
    this.#seen = reset || byTicket || this.#seen === undefined ? 1 : this.#seen + 1;
    this.#lastId = Math.max(this.#lastId, lastRequest);
    this.#noteCluster(cluster);
    if (reset) this.#outbox.failWritten({ code: "outcomeUnknown", message: "The answer was lost. The request may have taken effect." });
    // Only a move that a request caused says exactly where the old node stopped.
    this.#outbox.rewind(lastRequest, byTicket && this.#outbox.opOf(lastRequest) !== undefined);
    this.#goLive(answer);
  }

  #startSearch() {
    const { urls = [], lease = Infinity } = this.#cluster ?? {};
    return (this.#search = new Search([this.#url, ...urls, this.#settings.url], lease, this.#settings.connectTimeout));
  }

  #recover(reason: Refusal, isFinal: boolean): void {
    const { url, reconnect, reconnectTimeout = Math.max(120, this.#owner.longestWait()) } = this.#settings;
    clearTimeout(this.#timer);
    if (this.#phase === "opening" && !this.#token) {
      const detail = reason.code === "pollingFailed" ? ` ${reason.message}` : "";
      return this.#end(new Refusal("connectionFailed", `Could not connect to ${url}.${detail}`));
    }
    this.#hops = 0;
    if (this.#phase === "moving" && !this.#token && !this.#farewell) return this.#restartLogin();
    if (isFinal || !this.#token || !reconnect) return this.#end(this.#farewell ?? reason);
    if (this.#phase === "live" && reason.code === "pollingFailed") this.#owner.onError(reason);
    if (this.#phase === "ended") return;
    const search = (this.#phase !== "live" && this.#search) || this.#startSearch();
    search.failed.add(this.#url);
    if (this.#transport.fellSilent) search.noteSilence(this.#url);
    const next = search.nextUrl();
    const dial = (to: string) => this.#dial(to, search.beginsWithPolling ? "polling" : this.#lastTransport);
    if (next) return dial(next);
    if (this.#phase !== "away") search.deadline = now() + reconnectTimeout;
    else if (now() >= search.deadline) {
      return this.#end(new Refusal("reconnectTimeout", `The server was out of reach for ${reconnectTimeout} s.`));
    }
    this.#after(search.startRound(), () => dial(search.nextUrl() ?? url));
    this.#phase = "away";
    this.#owner.onAway();
  }

  #restartLogin() {
    if (this.#loginRestarts++ === LOGIN_RESTARTS) {
      return this.#end(new Refusal("connectionFailed", `No node took the login. The last tried was ${this.#url}.`));
    }
    this.#after(pauseBefore(this.#loginRestarts), () => this.#dial(this.#settings.url));
  }

  #end(reason: Refusal | null) {
    clearTimeout(this.#timer);
    this.#pageListeners.abort();
    this.#phase = "ended";
    this.#ending = { code: "connectionClosed", message: reason?.message ?? "The client is closed." };
    this.#outbox.failAll(this.#ending);
    this.#owner.onEnd(reason);
  }
}
