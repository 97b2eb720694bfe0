import { code, count, element, milliseconds, moment } from "./dom.js";
import { table } from "./tables.js";

const STATES = {
  ready: "Ready",
  starting: "Starting",
  draining: "Draining",
  degraded: "Degraded: Redis is unavailable",
  storeUnavailable: "The store is unavailable",
  missing: "No answer",
};

export const verdictOn = (state) => element("strong", { className: state === "ready" ? "good" : "problem" }, STATES[state] ?? state);

const some = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;
const answering = (nodes) => nodes.filter((node) => node.state !== "missing");

export function totalsOf(nodes) {
  const present = answering(nodes);
  const sum = (name) => present.reduce((total, node) => total + node[name], 0);
  const share = present.length < nodes.length ? `${present.length} of ` : "";
  return `${some(sum("users"), "user")} and ${some(sum("rooms"), "room")} on ${share}${some(nodes.length, "node")}.`;
}

/** One for each different outcome. */
export function lastReloads(nodes) {
  const byMessage = new Map();
  for (const node of nodes.filter((each) => each.lastReload)) {
    byMessage.set(node.lastReload.message, [...(byMessage.get(node.lastReload.message) ?? []), node]);
  }
  return [...byMessage.values()].map((alike) => ({
    ...alike[0].lastReload,
    where: alike.length === nodes.length ? "every node" : alike.map((node) => node.id).join(", "),
  }));
}

export function nodeTable() {
  const ifPresent = (cell) => (node) => (node.state === "missing" ? "" : cell(node));
  const list = table({
    Node: (node) => code(node.id),
    URL: (node) => node.url,
    State: (node) => verdictOn(node.state),
    Users: ifPresent((node) => count(node.users)),
    Rooms: ifPresent((node) => count(node.rooms)),
    Lag: ifPresent((node) => milliseconds(node.lag)),
    Started: ifPresent((node) => moment(node.startedAt)),
    "Code version": ifPresent((node) => [`Reynard ${node.version}`, ...node.shown.map((zone) => element("div", {}, `${zone} `, code(node.codeVersions[zone])))]),
  });
  function show(nodes) {
    // The table of zones has the versions on which all nodes agree.
    const differs = (node, zone) => answering(nodes).some((other) => other.codeVersions[zone] !== node.codeVersions[zone]);
    list.show(nodes.map((node) => ({ ...node, shown: Object.keys(node.codeVersions ?? {}).filter((zone) => differs(node, zone)) })));
  }
  return { node: list.node, show };
}
