import { get } from "./api.js";
import { fieldsFor } from "./arguments.js";
import { bar, button, card, element, hint, option } from "./dom.js";
import { field, problemLine, submitting, valuesOf } from "./forms.js";
import { dial } from "./socket.js";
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
