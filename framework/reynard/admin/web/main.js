import { get, missing } from "./api.js";
import { errors, handlers } from "./code.js";
import { noAnswerFrom } from "./dom.js";
import { audit, recordings } from "./history.js";
import { finishLogouts, logOut, showLogin } from "./login.js";
import { overview } from "./overview.js";
import { sanctions, users } from "./people.js";
import { playground } from "./playground.js";
import { room, rooms } from "./rooms.js";
import { keepSecrets, session, setupCode } from "./session.js";

// Each takes { parameters, zones, nodes, refresh }, and gives { content, update?, everySeconds?, close? }.
// Only a cluster has `nodes`.
const PAGES = { overview, users, rooms, room, sanctions, errors, handlers, recordings, playground, audit };

const [door, shell, trouble] = ["door", "console", "trouble"].map((id) => document.getElementById(id));
let leave = () => {};

function show() {
  leave();
  if (location.hash.startsWith("#setup=")) keepSecrets({ setupCode: location.hash.slice("#setup=".length) }, location.pathname);
  else keepSecrets();
  const admin = setupCode() ? null : session();
  door.hidden = Boolean(admin);
  shell.hidden = !admin;
  document.querySelector("main").replaceChildren();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (admin) showPage(admin);
  else showLogin();
}

function showPage(admin) {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(PAGES, wanted) ? wanted : "overview";
  const parameters = Object.fromEntries(new URLSearchParams(query));
  document.getElementById("admin").textContent = admin.name;
  for (const each of shell.querySelectorAll("nav a")) {
    each.ariaCurrent = each.hash === `#${name === "room" ? "rooms" : name}` ? "page" : null;
  }
  let page, timer;
  let isOpen = true;
  let turn = Promise.resolve();

  async function update() {
    if (!isOpen) return;
    clearTimeout(timer);
    missing.clear();
    try {
      if (!page) {
        const { zones, nodes } = await get(["zones"]);
        if (!isOpen) return;
        page = PAGES[name]({ parameters, zones, nodes, refresh });
        document.querySelector("main").append(...page.content);
        document.querySelector("main [type=search]")?.focus();
      }
      await page.update?.();
      if (isOpen) trouble.textContent = missing.size ? `${noAnswerFrom([...missing])} This page shows only the others.` : "";
    } catch (error) {
      if (isOpen) trouble.textContent = error.message;
    }
    timer = setTimeout(() => document.hidden || refresh(), 1000 * (page?.everySeconds ?? 3));
  }

  // One at a time, so that an old answer never covers a newer one.
  const refresh = () => (turn = turn.then(update));
  document.onvisibilitychange = refresh;
  leave = () => {
    isOpen = false;
    page?.close?.();
  };
  refresh();
}

document.getElementById("logout").onclick = logOut;
addEventListener("hashchange", show);
addEventListener("sessionchange", show);
show();
finishLogouts();
