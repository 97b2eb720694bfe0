import { get } from "./api.js";
import { bar, count, element, hint, milliseconds, moment, whenChanged } from "./dom.js";
import { nodeColumn, table } from "./tables.js";

export function errors() {
  const list = element("div");
  const opened = new Set();
  function entryOf(error) {
    const key = `${error.node} ${error.zone} ${error.extension}.${error.handler} ${error.error.split(":")[0]}`;
    const where = `Zone ${error.zone}${error.room ? `, room ${error.room}` : ""}${error.node ? `, node ${error.node}` : ""}`;
    const when = `${error.count > 1 ? `${count(error.count)} times, last at ` : ""}${moment(error.time)}`;
    const summary = element(
      "summary",
      { onclick: () => opened.delete(key) || opened.add(key) },
      element("strong", {}, `${error.extension}.${error.handler}`),
      " ",
      element("span", { className: "problem" }, error.error),
      element("br"),
      element("small", {}, `${where}. ${when}`),
    );
    return element("details", { className: "card", open: opened.has(key) }, summary, element("pre", {}, error.traceback));
  }
  const show = whenChanged((found) => list.replaceChildren(...(found.length ? found.map(entryOf) : [hint("No extension has failed since the start.")])));
  return { content: [bar("Errors"), list], update: async () => show((await get(["errors"])).errors) };
}

export function handlers({ nodes }) {
  const list = table(
    {
      Handler: (each) => `${each.extension}.${each.handler}`,
      Zone: (each) => each.zone,
      Longest: (each) => milliseconds(each.longest),
      ...nodeColumn(nodes, "On node"),
      Average: (each) => (each.calls ? milliseconds(each.seconds / each.calls) : ""),
      Total: (each) => milliseconds(each.seconds),
      Calls: (each) => count(each.calls),
      Failures: (each) => count(each.failures),
      Overruns: (each) => (each.handler === "tick" ? count(each.overruns) : ""),
    },
    "No handler has run yet.",
  );
  const note = hint("The time for which each has held the event loop since the start, slowest first. Waiting at an await doesn't count. Overruns are the ticks that rooms have skipped.");
  return { content: [bar("Handlers"), note, list.node], update: async () => list.show((await get(["handlers"])).handlers) };
}
