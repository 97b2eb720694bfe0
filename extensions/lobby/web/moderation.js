// The moderators' panel. Hiding it is a courtesy: the server checks every request.

import { $, action, button, complain, element, localTime, notice, onSubmit, quoted } from "../reynard-kit.js";
import { isModerator } from "./names.js";
import { item, small, words } from "./parts.js";

const DONE = { kick: "kicked", mute: "muted", ban: "banned" };

export function mountModeration(lobby) {
  const { client, tabs } = lobby;
  const form = $("sanctionForm");
  const { who, reason, seconds, byAddress } = form.elements;

  function entry({ id, kind, name, byAddress, reason, by, until }) {
    const title = element("span", {}, quoted(name ?? "An address"), ` is ${DONE[kind]}`, byAddress && " by address");
    const terms = small(until ? `Until ${localTime(until)}` : "For ever", by && ", by ", by && quoted(by));
    const lift = () => client.liftSanction(id).finally(load);
    return item(element("div", { className: "row" }, words(title, small(quoted(reason)), terms)), button("Lift", lift, "quiet"));
  }

  async function load(after = null, earlier = []) {
    const { sanctions, next } = await client.getSanctions({ after });
    const all = [...earlier, ...sanctions].sort((a, b) => b.since - a.since);
    $("sanctions").replaceChildren(...all.map(entry));
    $("sanctionsHint").hidden = all.length > 0;
    $("moreSanctions").hidden = !next;
    $("moreSanctions").onclick = action(() => load(next, all));
  }

  async function impose(kind) {
    if (!form.reportValidity()) return;
    const name = who.value.trim();
    const terms = kind === "kick" ? {} : { seconds: Number(seconds.value) || null, byAddress: byAddress.checked };
    await client[kind](name, { reason: reason.value.trim(), ...terms });
    notice([quoted(name), ` has been ${DONE[kind]}.`]);
    form.reset();
    await load();
  }

  async function announce({ text }) {
    await client.announce(text.value);
    text.value = "";
  }

  lobby.moderate = (name) => {
    who.value = name;
    tabs.show("moderation");
  };

  const offer = () => tabs.offer("moderation", isModerator(client.user));
  for (const event of ["roleChanged", "reset"]) client.on(event, offer);
  for (const choice of form.querySelectorAll("button")) choice.onclick = action(() => impose(choice.value));
  onSubmit($("announceForm"), announce);
  tabs.onShow("moderation", () => load().catch(complain));
  $("sanctions").replaceChildren();
  offer();
}
