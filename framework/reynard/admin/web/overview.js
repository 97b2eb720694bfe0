import { get, post } from "./api.js";
import { chart, SPAN_SECONDS } from "./chart.js";
import { bar, button, count, element, link, moment, whenChanged } from "./dom.js";
import { ask } from "./forms.js";
import { announce } from "./people.js";
import { table } from "./tables.js";

const STATES = { ready: "Ready", draining: "Draining", storeUnavailable: "The store is unavailable" };

export function overview({ zones, refresh }) {
  const charts = [
    chart("Users", { users: (sample) => sample.users, connections: (sample) => sample.connections }),
    chart("Messages a second", { in: (sample) => sample.received, out: (sample) => sample.sent }),
    chart("Event-loop lag", { ms: (sample) => sample.lag * 1000 }),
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
  const showSummary = whenChanged(({ state, version, startedAt, lastReload }) => {
    const verdict = element("strong", { className: state === "ready" ? "good" : "problem" }, STATES[state]);
    summary.replaceChildren(element("p", {}, verdict, `. Reynard ${version}, running since ${moment(startedAt)}.`));
    if (lastReload) {
      const className = lastReload.isReloaded ? "good" : "problem";
      summary.append(element("p", { className }, `${moment(lastReload.time)}: ${lastReload.message}`));
    }
  });

  const reload = () =>
    ask({
      title: "Reload the server",
      note: "It reads its configuration, its code and its certificate again. Nobody is disconnected.",
      verb: "Reload",
      async act() {
        const { isReloaded } = await post(["reload"]);
        await refresh();
        return isReloaded ? "Reloaded." : "Not reloaded.";
      },
    });

  let samples = [];
  let updates = 0;
  return {
    content: [
      bar("Overview", button("Announce", () => announce(zones)), button("Reload", reload)),
      summary,
      element("div", { className: "grid" }, charts.map((each) => each.node)),
      list.node,
    ],
    everySeconds: 1,
    async update() {
      const { samples: fresh, ...status } = await get(["status"], { since: samples.at(-1)?.time });
      samples = [...samples, ...fresh].slice(-SPAN_SECONDS);
      for (const each of charts) each.show(samples);
      showSummary(status);
      if (++updates % 3 === 0) list.show((await get(["zones"])).zones);
    },
  };
}
