// The way in: one form for newcomers and old hands, or the saved token.

import { $, contextOf, onSubmit, quoted } from "./dom.js";
import { recall } from "./saved.js";
import { drawPoster } from "./scene.js";
import { WIDTH } from "./perspective.js";

new ResizeObserver(() => $("poster").clientWidth && drawPoster(contextOf($("poster"), WIDTH))).observe($("poster"));

export function openDoor(enter, problem = "") {
  const account = recall("account");
  // Not unasked: an account has one connection, so a second window would throw the first out.
  $("comeBack").hidden = !account;
  $("comeBack").replaceChildren("Continue as ", quoted(account?.name));
  $("comeBack").onclick = () => enter({ token: account.token });
  $("doorForm").querySelector("[type=submit]").className = account ? "" : "primary";
  onSubmit($("doorForm"), ({ nick, password }) => enter({ nick: nick.value.trim(), password: password.value }));
  $("doorError").textContent = problem;
  $("door").inert = false;
}
