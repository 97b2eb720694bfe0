// The Playground's connection: a client on a bare WebSocket, so that every message can be shown as it travels.
import { session } from "./session.js";

const MAX_TRANSFERS = 5;

const hidingPasswords = (key, value) => (key === "password" && value ? "…" : value);

/** Gives { send, close }. `ended` is called when the connection is over, which a move to another node is not. */
export async function dial(log, ended) {
  // By id, in the order of sending: { message, settle }.
  const waiting = new Map();
  let socket, resumeToken;
  let lastId = 0;
  let transfers = 0;
  let isMoving = false;
  let isOver = false;

  function write(message) {
    socket.send(JSON.stringify(message));
    log.add(`→ ${JSON.stringify(message, hidingPasswords)}`, "sent");
  }

  function ask(request, isAhead = false) {
    const message = { id: ++lastId, ...request };
    if (isOver) return Promise.reject(new Error("The connection has closed."));
    if (isAhead || !isMoving) write(message);
    return new Promise((resolve, reject) => {
      waiting.set(message.id, { message, settle: ({ ok, error }) => (error ? reject(new Error(error.message)) : resolve(ok)) });
    });
  }

  function fail(id, message) {
    waiting.get(id).settle({ error: { message } });
    waiting.delete(id);
  }

  function end(cause) {
    if (isOver) return;
    isOver = true;
    socket.close(1000);
    for (const id of waiting.keys()) fail(id, cause);
    ended();
  }

  function receive({ data }) {
    if (typeof data !== "string") {
      log.add(`← packed ${[...new Uint8Array(data)].map((byte) => byte.toString(16).padStart(2, "0")).join(" ")}`);
      return;
    }
    const message = JSON.parse(data);
    log.add(`← ${data}`, message.error ? "problem" : "");
    if (message.event === "transfer") {
      follow(message.data).catch((error) => {
        log.add(error.message, "problem");
        end(error.message);
      });
    }
    if (!waiting.has(message.re)) return;
    if (["login", "resume"].includes(waiting.get(message.re).message.op)) resumeToken = message.ok?.resumeToken ?? resumeToken;
    transfers = 0;
    waiting.get(message.re).settle(message);
    waiting.delete(message.re);
  }

  async function open(url) {
    socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer", onmessage: receive });
    await new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onclose = () => reject(new Error(`The connection to ${url.host} could not be opened.`));
    });
    socket.onclose = ({ code }) => {
      log.add(`Closed with code ${code}`, "faint");
      end("The connection has closed.");
    };
  }

  // As "Transfers" in docs/reference/protocol.md describes.
  async function follow({ url, ticket }) {
    if (++transfers > MAX_TRANSFERS) throw new Error("The nodes keep sending the player on.");
    // A resume that is answered by a transfer stays unsettled, and this call takes over from the one that sent it.
    const earlier = [...waiting.values()].find(({ message }) => message.op === "resume")?.message;
    waiting.delete(earlier?.id);
    isMoving = true;
    socket.onclose = socket.onmessage = null;
    log.add(`Moving to ${url}`, "faint");
    const target = new URL(url);
    target.searchParams.set("adminSession", session()?.sessionId);
    await open(target);
    let lastTaken = 0;
    if (ticket || resumeToken) {
      const data = ticket ? { resumeToken: ticket, seen: earlier ? undefined : 0 } : (earlier?.data ?? { resumeToken });
      const { lastRequest, reset } = await ask({ op: "resume", data }, true);
      lastTaken = lastRequest;
      for (const id of waiting.keys()) if (reset && id <= lastTaken) fail(id, "The answer was lost in the move.");
    }
    isMoving = false;
    for (const [id, { message }] of waiting) if (id > lastTaken) write(message);
  }

  await open(new URL("../ws", location.href.replace(/^http/, "ws")));
  return { send: ask, close: () => socket.close(1000) };
}
