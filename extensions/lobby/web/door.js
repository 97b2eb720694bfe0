// The way in: as a guest, with a password, by registering, or with a saved token.

import { $, onSubmit, quoted } from "./dom.js";
import { recall } from "./memory.js";
import { savedAccount } from "./saved.js";

const LABELS = { guest: "Enter as a guest", login: "Log in", register: "Create account" };
const { way, nick, password } = $("doorForm").elements;

function drawForm() {
  const isGuest = way.value === "guest";
  $("enter").textContent = LABELS[way.value];
  $("doorPassword").hidden = isGuest;
  nick.required = password.required = !isGuest;
  nick.placeholder = isGuest ? "Optional" : "";
  password.placeholder = way.value === "register" ? "At least 8 characters" : "";
  password.autocomplete = way.value === "register" ? "new-password" : "current-password";
}

// `enter` gets the credentials that the user has chosen.
export function openDoor(enter, problem = "") {
  const account = savedAccount();
  // Not unasked: an account has one connection, so a second window would throw the first out.
  $("comeBack").hidden = !account;
  $("comeBack").replaceChildren("Continue as ", quoted(account?.name));
  $("comeBack").onclick = () => enter({ token: account.token });
  $("enter").className = account ? "" : "primary";
  $("doorForm").onchange = drawForm;
  onSubmit($("doorForm"), () => {
    const secret = way.value === "guest" ? undefined : password.value;
    enter({ nick: nick.value.trim(), password: secret, isNew: way.value === "register" });
  });
  if (recall().isGuest) nick.value ||= recall().name;
  drawForm();
  $("doorError").textContent = problem;
  $("door").hidden = $("door").inert = false;
  (account && !problem ? $("comeBack") : nick).focus();
}

export function holdDoor() {
  $("door").inert = true;
  $("doorError").textContent = "";
}

export function closeDoor() {
  $("door").hidden = true;
  password.value = "";
}
