import { get } from "./api.js";
import { button, code, count, element, option, whenChanged } from "./dom.js";

const PAGE = 50;

/** `columns` maps each heading to a function of a row. */
export function table(columns, whenEmpty) {
  const body = element("tbody");
  const head = element("thead", {}, element("tr", {}, Object.keys(columns).map((name) => element("th", {}, name))));
  const cellsOf = (row) => Object.values(columns).map((cell) => element("td", {}, cell(row)));
  const nothing = element("tr", {}, element("td", { colSpan: Object.keys(columns).length, className: "faint" }, whenEmpty));
  return {
    node: element("div", { className: "card table" }, element("table", {}, head, body)),
    show: whenChanged((rows) => body.replaceChildren(...(rows.length ? rows.map((row) => element("tr", {}, cellsOf(row))) : [nothing]))),
  };
}

/** To spread among a table's columns. It adds none for a single server. */
export const nodeColumn = (nodes, heading = "Node") => nodes && { [heading]: (row) => code(row.node) };

/** Pages through a list. `position` is what to ask for, and `show` takes that of the following page, or null. */
export function pager(refresh) {
  const positions = [];
  let following = null;
  const turn = (change) => () => {
    change();
    back.disabled = forward.disabled = true;
    refresh();
  };
  const back = button("Previous", turn(() => positions.pop()));
  const forward = button("Next", turn(() => positions.push(following)));
  const summary = element("small");
  return {
    node: element("div", { className: "bar pager" }, summary, back, forward),
    get position() {
      return positions.at(-1);
    },
    rewind: () => positions.splice(0),
    show(next) {
      following = next;
      back.disabled = !positions.length;
      forward.disabled = next === null;
    },
    showTotal(total) {
      const offset = this.position ?? 0;
      summary.textContent = offset < total ? `${count(offset + 1)} to ${count(Math.min(offset + PAGE, total))} of ${count(total)}` : "";
      this.show(offset + PAGE < total ? offset + PAGE : null);
    },
  };
}

export function zoneChoice(zones, chosen, onchange, everyZone) {
  const choices = zones.map((zone) => option(zone.name));
  const select = element("select", { ariaLabel: "Zone", onchange }, everyZone && option(everyZone, ""), choices);
  if (zones.some((zone) => zone.name === chosen)) select.value = chosen;
  return select;
}

/** A list of the API that can be searched and paged. With `zones`, it can be narrowed to one. */
export function searchable(name, rows, { parameters, zones, refresh }, placeholder) {
  const pages = pager(refresh);
  let typing;
  function restart() {
    pages.rewind();
    clearTimeout(typing);
    typing = setTimeout(refresh, 150);
  }
  const search = element("input", { type: "search", ariaLabel: "Search", placeholder, maxLength: 200, oninput: restart });
  search.value = parameters.search ?? "";
  const zone = zones && zoneChoice(zones, parameters.zone, restart, "All zones");
  return {
    tools: [search, zone],
    zone,
    content: [rows.node, pages.node],
    async update() {
      const page = await get([name], { zone: zone?.value, search: search.value, offset: pages.position, limit: PAGE });
      rows.show(page[name]);
      pages.showTotal(page.total);
    },
  };
}
