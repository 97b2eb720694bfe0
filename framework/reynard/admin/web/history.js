import { get, request } from "./api.js";
import { bar, button, count, element, moment, toast, toneOf } from "./dom.js";
import { pager, searchable, table } from "./tables.js";

async function download(name) {
  const href = URL.createObjectURL(await (await request("GET", ["recordings", name])).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function recordings({ parameters, refresh }) {
  const columns = {
    File: (each) => each.name,
    Size: (each) => `${count(each.bytes / 1024)} KiB`,
    Written: (each) => moment(each.time),
    "": (each) => button("Download", () => download(each.name).catch((error) => toast(error.message))),
  };
  const rows = table(columns, "No recording is found. A zone records its rooms if it has record: true.");
  const list = searchable("recordings", rows, { parameters, refresh }, "Zone or room");
  return { content: [bar("Recordings", ...list.tools), ...list.content], update: list.update, everySeconds: 10 };
}

export function audit({ refresh }) {
  const spell = (details) => Object.entries(details).map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join(", ");
  const pages = pager(refresh);
  const list = table(
    {
      Time: (each) => moment(each.time),
      Admin: (each) => each.admin,
      From: (each) => each.address,
      Action: (each) => each.action,
      Outcome: (each) => element("span", { className: toneOf(each.outcome) }, each.outcome),
      Details: (each) => spell(each.details),
    },
    "Nothing has been done yet.",
  );
  return {
    content: [bar("Audit log"), list.node, pages.node],
    everySeconds: 10,
    async update() {
      const page = await get(["audit"], { before: pages.position });
      list.show(page.entries);
      pages.show(page.next);
    },
  };
}
