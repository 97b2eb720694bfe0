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

  // What the room sees comes last, and a refusal undoes the steps before it.
  async function save({ status, colour, motto, email }, before) {
    const variables = { status: status.value.trim() || null, colour: colour.value || null };
    const undoSteps = [];
    try {
      if (hasAccount) {
        await client.setProfile({ motto: motto.value.trim() || null, email: email.value.trim() || null });
        undoSteps.push(() => client.setProfile({ motto: before.motto ?? null, email: before.email ?? null }));
        await client.setFriendVariables(variables);
        undoSteps.push(() => client.setFriendVariables({ status: client.variables.status ?? null, colour: client.variables.colour ?? null }));
      }
      await client.setUserVariables(variables);
    } catch (error) {
      await Promise.all(undoSteps.map((undo) => undo().catch(complain)));
      throw error;
    }
    if (!hasAccount) remember({ variables });
  }

  // User variables end with a visit. An account's friends see a stored copy, and a guest's tab has one.
  async function restoreVariables() {
    const { status, colour } = (hasAccount ? await client.getFriends() : recall()).variables ?? {};
    if (status || colour) await client.setUserVariables({ status, colour, ...client.variables });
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
    dialog.show(dialog.form("Save", (values) => save(values, profile), ...fields), element("div", { className: "actions" }, ...actions));
  }

  const draw = () => $("me").replaceChildren(nameOf({ name: client.user.name, variables: client.variables }));
  for (const event of ["userVariables", "reset"]) client.on(event, draw);
  draw();
  $("me").onclick = action(edit);
  $("logOut").textContent = hasAccount ? "Log out" : "Leave";
  $("logOut").onclick = action(() => confirmLeaving(client, () => login.logOut()));
  restoreVariables().catch(complain);
}
