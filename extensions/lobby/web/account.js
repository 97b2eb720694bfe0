// One's own status, colour, profile and password, and the way out.

import { $, action, button, complain, element, notice } from "../reynard-kit.js";
import { ask, Dialog } from "./dialogs.js";
import { confirmLeaving } from "./duel.js";
import { recall, remember } from "./memory.js";
import { HUES, nameOf } from "./names.js";
import { field, textOf } from "./parts.js";

function colourChoice(chosen) {
  const options = [...HUES].map(([value, hue]) => {
    const swatch = element("span", { className: "swatch" });
    swatch.style.setProperty("--hue", hue);
    const input = element("input", { type: "radio", name: "colour", value, ariaLabel: value });
    input.checked = value === chosen;
    return element("label", { title: value }, input, swatch);
  });
  return element("fieldset", { className: "choice", ariaLabel: "Colour of your name" }, ...options);
}

export function mountAccount({ client, login }) {
  const hasAccount = client.user.role !== "guest";

  async function save({ status, colour, motto, email }) {
    const textIn = (input) => input?.value.trim() || null;
    const variables = { status: textIn(status), colour: textIn(colour) };
    await client.call("saveProfile", { ...variables, motto: textIn(motto), email: textIn(email) });
    // Friends see a copy. If this one is lost, the next login makes it.
    if (hasAccount) client.setFriendVariables(variables).catch(() => {});
    else remember({ variables });
  }

  // User variables end with a visit. An account's profile has a copy, and so has a guest's tab.
  async function restoreVariables() {
    const [stored, { variables: copy = {} }] = hasAccount ? await Promise.all([client.call("getSavedVariables"), client.getFriends()]) : [null, recall()];
    const { status, colour } = stored ?? copy;
    if (status || colour) await client.setUserVariables({ status, colour, ...client.variables });
    if (stored && Object.entries(stored).some(([name, value]) => value !== (copy[name] ?? null))) await client.setFriendVariables(stored);
  }

  function changePassword() {
    const change = async ({ old, fresh }) => {
      await client.changePassword(old.value, fresh.value);
      login.saveAccount();
      notice("Your password has been changed.");
    };
    const secret = { type: "password", required: true };
    const old = field("Present password", { ...secret, name: "old", autocomplete: "current-password" });
    const fresh = field("New password", { ...secret, name: "fresh", autocomplete: "new-password" });
    ask("Change password", "Change", change, old, fresh);
  }

  async function logOutEverywhere() {
    await client.revokeToken();
    await login.logOut();
  }

  async function edit() {
    const { profile } = await client.finger();
    const dialog = new Dialog("Your profile");
    const text = (label, name, value, maxLength) => field(label, { name, maxLength, value: textOf(value) });
    const fields = [text("Status", "status", client.variables.status, 60), colourChoice(client.variables.colour)];
    if (!hasAccount) {
      const hint = element("p", { className: "hint" }, "With an account you also get a motto, friends and a rating.");
      return dialog.show(dialog.form("Save", save, ...fields), hint);
    }
    fields.push(text("Motto", "motto", profile.motto, 200));
    fields.push(text("Email (only you see it)", "email", profile.email, 200));
    const actions = [button("Change password", changePassword, "quiet"), dialog.action("Log out everywhere", logOutEverywhere)];
    dialog.show(dialog.form("Save", save, ...fields), element("div", { className: "actions" }, ...actions));
  }

  const draw = () => $("me").replaceChildren(nameOf({ name: client.user.name, variables: client.variables }));
  for (const event of ["userVariables", "reset"]) client.on(event, draw);
  draw();
  $("me").onclick = action(edit);
  $("logOut").textContent = hasAccount ? "Log out" : "Leave";
  $("logOut").onclick = action(() => confirmLeaving(client, () => login.logOut()));
  restoreVariables().catch(complain);
}
