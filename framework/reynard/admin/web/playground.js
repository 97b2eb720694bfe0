// An ordinary client on a bare WebSocket, so that every message can be shown as it travels.
import { get } from "./api.js";
import { fieldsFor } from "./arguments.js";
import { bar, button, card, element, hint, option } from "./dom.js";
import { field, problemLine, submitting, valuesOf } from "./forms.js";
import { zoneChoice } from "./tables.js";

const MAX_LINES = 500;
const MAX_LINE_LENGTH = 5000;

function trafficLog() {
  const node = element("div", { className: "traffic", role: "log", ariaLabel: "Traffic" });
  function add(text, className = "") {
    const isAtEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 40;
    const time = element("span", { className: "faint" }, `${new Date().toLocaleTimeString("en-GB")} `);
    node.append(element("div", { className }, time, text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text));
    if (node.childElementCount > MAX_LINES) node.firstChild.remove();
    if (isAtEnd) node.scrollTop = node.scrollHeight;
  }
  return { node, add };
}

async function dial(log, ended) {
  const socket = Object.assign(new WebSocket(new URL("../ws", location.href.replace(/^http/, "ws"))), { binaryType: "arraybuffer" });
  const waiting = new Map();
  let lastId = 0;
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") {
      log.add(`← packed ${[...new Uint8Array(data)].map((byte) => byte.toString(16).padStart(2, "0")).join(" ")}`);
      return;
    }
    const message = JSON.parse(data);
    log.add(`← ${data}`, message.error ? "problem" : "");
    waiting.get(message.re)?.(message);
    waiting.delete(message.re);
  };
  await new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onclose = () => reject(new Error("The connection could not be opened."));
  });
  socket.onclose = ({ code }) => {
    log.add(`Closed with code ${code}`, "faint");
    for (const settle of waiting.values()) settle({ error: { message: "The connection has closed." } });
    ended();
  };
  async function send(request) {
    const message = { id: ++lastId, ...request };
    socket.send(JSON.stringify(message));
    log.add(`→ ${JSON.stringify(message, (key, value) => (key === "password" && value ? "…" : value))}`, "sent");
    const { error } = await new Promise((resolve) => waiting.set(message.id, resolve));
    if (error) throw new Error(error.message);
  }
  return { send, close: () => socket.close(1000) };
}

function form(title, content, verb, work, ...buttons) {
  const send = element("div", { className: "bar" }, element("button", { className: "primary" }, verb), buttons);
  return submitting(element("form", { className: "card" }, element("h3", {}, title), content, problemLine(), send), work);
}

export function playground({ parameters, zones }) {
  const log = trafficLog();
  let line = null;
  let commands = [];
  let fields = [];
  let isClosed = false;

  const zone = zoneChoice(zones, parameters.zone, null);
  const credentials = [field("nick", "Name", { placeholder: "A guest's" }), field("password", "Password", { type: "password", autocomplete: "off" })];
  const logIn = form("Log in as a player", [element("label", {}, "Zone", zone), ...credentials.map((each) => each.node)], "Connect", async () => {
    ({ commands } = await get(["zones", zone.value, "commands"]));
    line = await dial(log, () => showConnected(false));
    try {
      if (isClosed) throw new Error("The page has been left.");
      await line.send({ op: "login", data: { zone: zone.value, ...valuesOf(credentials) } });
    } catch (error) {
      line.close();
      throw error;
    }
    command.replaceChildren(...commands.map((each, index) => option(`${each.name} (${each.extension})`, index)));
    showCommand();
    showConnected(true);
  });

  const room = field("room", "Room", { placeholder: "Empty for joinMe" });
  const joinOptions = [room, field("password", "Room password", { autocomplete: "off" }), field("asSpectator", "As a spectator", { type: "checkbox" })];
  const request = () => (room.read() ? { op: "joinRoom", data: valuesOf(joinOptions) } : { op: "joinMe" });
  const join = form("Join", joinOptions.map((each) => each.node), "Join", () => line.send(request()), button("Disconnect", () => line.close()));

  const command = element("select", { ariaLabel: "Command", onchange: showCommand });
  const inputs = element("div");
  const call = form("Call", [element("label", {}, "Command", command), inputs], "Send", () => {
    const { name, ext } = commands[command.value];
    return line.send({ op: "call", cmd: name, ext: ext ?? undefined, data: valuesOf(fields) });
  });

  function showCommand() {
    const chosen = commands[command.value];
    fields = chosen ? fieldsFor(chosen.schema) : [];
    inputs.replaceChildren(...(chosen?.doc ? [hint(chosen.doc)] : []), ...fields.map((each) => each.node));
  }

  function showConnected(isConnected) {
    logIn.hidden = isConnected;
    join.hidden = !isConnected;
    call.hidden = !isConnected || !commands.length;
  }

  showConnected(false);
  return {
    content: [
      bar("Playground", button("Clear", () => log.node.replaceChildren())),
      element("div", { className: "playground" }, element("div", {}, logIn, join, call), card("Traffic", log.node)),
    ],
    close() {
      isClosed = true;
      line?.close();
    },
  };
}
