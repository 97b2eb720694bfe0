import { get, post } from "./api.js";
import { chart, SPAN_SECONDS } from "./chart.js";
import { bar, button, count, element, link, moment, noAnswerFrom, toneOf, whenChanged } from "./dom.js";
import { ask } from "./forms.js";
import { nodeTable, lastReloads, totalsOf, verdictOn } from "./nodes.js";
import { announce } from "./people.js";
import { table } from "./tables.js";

const RELOADS = { ok: "Reloaded.", partial: "Reloaded in part. The overview says what is left.", failed: "Not reloaded." };

export function overview({ zones, nodes, refresh }) {
  const charts = [
    chart("Users", { users: (sample) => sample.users, connections: (sample) => sample.connections }),
    chart("Messages a second", { in: (sample) => sample.received, out: (sample) => sample.sent }),
    chart(nodes ? "Worst event-loop lag" : "Event-loop lag", { ms: (sample) => sample.lag * 1000 }),
  ];
  const list = table({
    Zone: (zone) => (zone.isListed ? zone.name : `${zone.name} (takes no logins)`),
    Title: (zone) => zone.title,
    Users: (zone) => link(`${count(zone.userCount)} of ${count(zone.maxUsers)}`, "users", { zone: zone.name }),
    Rooms: (zone) => link(count(zone.roomCount), "rooms", { zone: zone.name }),
    "Code version": (zone) => element("code", {}, zone.codeVersion),
  });
  list.show(zones);
  const summary = element("div");
  const members = nodes && nodeTable();
  const showSummary = whenChanged(([state, sentence, reloads]) => {
    const lines = reloads.map(({ time, message, outcome, where }) =>
      element("p", { className: toneOf(outcome) }, `${moment(time)}${where ? `, on ${where}` : ""}: ${message}`),
    );
    summary.replaceChildren(element("p", {}, verdictOn(state), `. ${sentence}`), ...lines);
  });
  function showStatus({ state, version, startedAt, lastReload, nodes }) {
    if (nodes) members?.show(nodes);
    const sentence = nodes ? totalsOf(nodes) : `Reynard ${version}, running since ${moment(startedAt)}.`;
    showSummary([state, sentence, nodes ? lastReloads(nodes) : [lastReload].filter(Boolean)]);
  }

  const reload = () =>
    ask({
      title: nodes ? "Reload every node" : "Reload the server",
      note: `${nodes ? "Each" : "It"} reads its configuration, its code and its certificate again. Nobody is disconnected.`,
      verb: "Reload",
      async act() {
        const { outcome, message, missing } = await post(["reload"]);
        await refresh();
        if (missing) return missing.length ? `${message} ${noAnswerFrom(missing)}` : message;
        return RELOADS[outcome];
      },
    });

  let samples = [];
  let updates = 0;
  return {
    content: [
      bar("Overview", button("Announce", () => announce(zones)), button("Reload", reload)),
      summary,
      element("div", { className: "grid" }, charts.map((each) => each.node)),
      ...(members ? [members.node] : []),
      list.node,
    ],
    everySeconds: 1,
    async update() {
      const { samples: fresh, ...status } = await get(["status"], { since: samples.at(-1)?.time });
      samples = [...samples, ...fresh].slice(-SPAN_SECONDS);
      for (const each of charts) each.show(samples);
      showStatus(status);
      if (++updates % 3 === 0) list.show((await get(["zones"])).zones);
    },
  };
}
