// <reynard-login>: connects and logs in, and keeps the user logged in through a reload of the page.

import { connect, Refusal, resume } from "../reynard.js";
import { button, onSubmit } from "./actions.js";
import { catchFocus, KitElement } from "./base.js";
import { element, fill, quoted } from "./dom.js";
import { explain } from "./notices.js";
import { page, setConnecting, useClient } from "./page.js";
import { saved } from "./saved.js";

/** @typedef {import("../reynard.js").Client} Client */
/** @typedef {{nick?: string, password?: string, token?: string, isNew?: boolean | "maybe"}} Credentials */
/** @typedef {{name: string, token: string}} Account */

/** @type {Record<string, {tab: string, submit: string}>} */
const WAYS = {
  guest: { tab: "Guest", submit: "Enter as a guest" },
  login: { tab: "Log in", submit: "Log in" },
  register: { tab: "Register", submit: "Create account" },
  either: { tab: "Account", submit: "Enter" },
};
// A zone may be closed to newcomers, or have raised its shortest password.
const MAY_BE_KNOWN = ["nameTaken", "notAllowed", "badPassword", "tooManyAttempts"];

/**
 * @param {Client} client
 * @param {string} zone
 * @param {string} nick
 * @param {string} password
 * @param {Record<string, unknown>} [params]
 */
async function registerOrLogIn(client, zone, nick, password, params) {
  try {
    await client.register(zone, nick, password);
  } catch (refusal) {
    if (!(refusal instanceof Refusal && MAY_BE_KNOWN.includes(refusal.code))) throw refusal;
    await client.login(zone, nick, { password, params }).catch((second) => {
      if (second.code !== "wrongPassword") throw second;
      throw refusal.code === "nameTaken" ? new Refusal(second.code, "That name is taken, and this is not its password.") : refusal;
    });
  }
}

/**
 * Connects, with `surviveReload` and `rememberGuest`, and logs in. It remembers a guest's name and an account's token.
 * The session outlasts a reload of the page. If it lapses, as at a restart of the server, the user is logged in again.
 * An account that has entered on another device meanwhile is left there, and offered "Continue as". When the session
 * ends in another way, the form comes back with the reason. While the user is logged in, it shows their name and
 * "Log out".
 *
 * | Attribute | Meaning |
 * |---|---|
 * | `ways` | Which of `guest`, `login` and `register` to offer, such as `ways="login register"`. `either` is one form that registers a new name and logs a known one in. The default is what the zone's `accounts` allow, or with `server` only `guest` |
 * | `auto` | Logs in as a guest at once, with no form |
 * | `guest-label` | The words on the button with which a guest enters |
 * | `zone` | The zone. The default is the page's folder |
 * | `server` | The server's URL. The default is where the kit came from |
 * | `account-key` | The `localStorage` key of the account, which pages of one realm can share. The default is one for the page's folder |
 *
 * | Event | Its `detail` |
 * |---|---|
 * | `connect` | The client, before the login. Listen here for messages that a login sends |
 * | `login` | `client`, and `isResumed`, which is true after a reload of the page |
 */
export class LoginElement extends KitElement {
  /** @type {import("../reynard.js").ConnectOptions} More options for `connect`. Set them in the script that imports the kit. */
  options = {};
  /** @type {Record<string, unknown> | undefined} For the zone's `loginRequest` handler. Set it likewise. */
  params;

  #form = element("form", { className: "reynard-card", hidden: true, ariaLabel: "Log in" });
  #nick = element("input", { name: "nick", autocomplete: "username", autocapitalize: "off", spellcheck: false });
  #password = element("input", { name: "password", type: "password" });
  #passwordLabel = element("label", {}, "Password", this.#password);
  #submit = element("button", { type: "submit" });
  #problem = element("p", { className: "error", role: "alert" });
  #comeBack = button("", () => this.#continue(this.#offered, true), "primary");
  /** @type {Account | null} Whom the button names. Another tab may log out meanwhile, or save another account. */
  #offered = null;
  /** @type {Account | null} Whose session in this tab has ended without a logout. */
  #interrupted = null;
  #who = element("p", { className: "who", hidden: true });
  #ways = element("div", { className: "ways", role: "radiogroup", ariaLabel: "How to enter", hidden: true });
  #way = "guest";
  #isEntering = false;
  #account = saved("account", /** @type {Account | null} */ (null));
  #guestName = saved("guest name", "");

  /** The zone that it enters. */
  get zone() {
    return this.getAttribute("zone") ?? decodeURIComponent(location.pathname.split("/").at(-2) ?? "");
  }

  get #isAuto() {
    return this.hasAttribute("auto");
  }

  build() {
    const key = this.getAttribute("account-key");
    if (key) this.#account = saved("account", null, { key });
    const name = !this.#isAuto && element("label", {}, "Name", this.#nick);
    fill(this.#form, this.#comeBack, this.#ways, name, this.#passwordLabel, this.#problem, this.#submit);
    onSubmit(this.#form, () => {
      const password = this.#way === "guest" ? undefined : this.#password.value;
      const nick = this.#nick.value.trim();
      if (this.#way === "guest" && !this.#isAuto) this.#guestName.set(nick);
      return this.logIn({ nick, password, isNew: this.#way === "either" ? "maybe" : this.#way === "register" });
    });
    if (!this.#isAuto) this.#nick.value = this.#guestName.get();
    this.append(this.#form, this.#who);
    this.#start();
  }

  /**
   * Logs in as the form would, or with `isNew` registers. `isNew: "maybe"` is the way `either`. A refusal is shown in
   * the form.
   * @param {Credentials} [credentials]
   */
  logIn(credentials = {}) {
    return this.#logIn(credentials, true);
  }

  /**
   * @param {Credentials} credentials
   * @param {boolean} isAsked A login that nobody has asked for must displace neither another device nor a saved account.
   */
  async #logIn({ nick, password, token, isNew }, isAsked) {
    if (this.#isEntering || page.client) return;
    this.#isEntering = true;
    this.#problem.textContent = "";
    if (this.#form.hidden) setConnecting(true);
    let client;
    try {
      // Only now, because the server closes a connection that is slow to log in.
      client = await connect(this.getAttribute("server") ?? undefined, this.#connectOptions);
      this.#prepare(client);
      if (isNew === "maybe") await registerOrLogIn(client, this.zone, nick ?? "", password ?? "", this.params);
      else if (isNew) await client.register(this.zone, nick ?? "", password ?? "");
      else await client.login(this.zone, nick, { password, token, params: this.params, takeOver: isAsked ? undefined : false });
      if (isAsked) this.saveAccount(client);
      this.#enter(client);
    } catch (error) {
      client?.close();
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "badToken") this.#forget(token);
      this.#open(error);
    } finally {
      this.#isEntering = false;
    }
  }

  /** Leaves the server, and revokes and forgets the account's token. */
  async logOut() {
    const { client } = page;
    if (!client) return;
    const { token } = client;
    this.#forget(token);
    // Without a connection, the token is forgotten all the same.
    if (token && client.status === "connected") await client.revokeToken({ token }).catch(() => {});
    await client.close();
  }

  /** Saves the client's token. Call it after `changePassword` or `registerGuest`, which give a new one. */
  saveAccount(client = page.client) {
    if (client?.user && client.token) this.#account.set({ name: client.user.name, token: client.token });
  }

  get #connectOptions() {
    return { surviveReload: true, rememberGuest: true, ...this.options };
  }

  /**
   * @param {Account | null} account
   * @param {boolean} isAsked
   */
  #continue(account, isAsked) {
    const stored = this.#account.get();
    // A new password in another tab has given the account a new token.
    return this.#logIn({ token: (stored?.name === account?.name ? stored : account)?.token }, isAsked);
  }

  async #start() {
    setConnecting(true);
    const offered = this.#findWays().then((ways) => this.#offer(ways));
    const client = await resume(this.getAttribute("server") ?? undefined, this.#connectOptions);
    if (client) {
      this.#prepare(client);
      this.#enter(client, true);
    } else if (this.#isAuto) await this.logIn();
    else {
      await offered;
      if (!this.#isEntering && !page.client) this.#open(null);
    }
  }

  /** @returns {Promise<string[]>} */
  async #findWays() {
    if (this.#isAuto || this.hasAttribute("ways") || this.hasAttribute("server")) return this.wordsOf("ways", "guest");
    try {
      const url = new URL(`login/${encodeURIComponent(this.zone)}`, import.meta.url);
      return (await (await fetch(url, { signal: AbortSignal.timeout(5000) })).json()).ways;
    } catch {
      // The server will refuse any that it does not have.
      return Object.keys(WAYS);
    }
  }

  /** @param {string[]} ways */
  #offer(ways) {
    this.#way = ways[0];
    this.#ways.hidden = ways.length === 1;
    const choices = ways.map((way) => {
      const onchange = () => {
        this.#way = way;
        this.#problem.textContent = "";
        this.#drawForm();
      };
      const radio = element("input", { type: "radio", name: "way", value: way, checked: way === this.#way, onchange });
      return element("label", {}, radio, WAYS[way].tab);
    });
    fill(this.#ways, ...choices);
    this.#drawForm();
  }

  /** @param {Client} client */
  #prepare(client) {
    this.dispatchEvent(new CustomEvent("connect", { detail: client }));
  }

  /** @param {Client} client */
  #enter(client, isResumed = false) {
    const { user } = client;
    if (!user) return this.#open(client.closeReason);
    this.#password.value = "";
    this.#form.hidden = true;
    this.#who.hidden = this.#isAuto;
    fill(this.#who, element("span", {}, "You are ", element("b", {}, quoted(user.name))), button("Log out", () => this.logOut(), "link"));
    useClient(client);
    client.on("loggedOut", () => client.close());
    client.on("statusChanged", (status) => {
      if (status !== "closed") return;
      const { token, closeReason } = client;
      this.#interrupted = token && closeReason ? { name: user.name, token } : null;
      // The server has restarted, or the page was away for too long.
      const hasLapsed = closeReason?.code === "noSession";
      if (hasLapsed && token) this.#continue(this.#interrupted, false);
      else if (hasLapsed && user.role === "guest") this.logIn({ nick: this.#isAuto ? undefined : user.name });
      else this.#open(closeReason);
    });
    this.dispatchEvent(new CustomEvent("login", { detail: { client, isResumed } }));
  }

  /** @param {Refusal | null} problem */
  #open(problem) {
    setConnecting(false);
    this.#drawForm();
    this.#who.hidden = true;
    this.#form.hidden = false;
    this.#problem.textContent = problem ? explain(problem) : "";
    catchFocus(this.#offered ? this.#comeBack : this.#isAuto ? this.#submit : this.#nick);
  }

  #drawForm() {
    const [isGuest, isNew, account] = [this.#way === "guest", this.#way === "register", this.#interrupted ?? this.#account.get()];
    // Not unasked: an account has one connection, so a second window would throw the first out.
    this.#comeBack.hidden = !account;
    this.#offered = account;
    fill(this.#comeBack, "Continue as ", quoted(account?.name));
    this.#passwordLabel.hidden = isGuest;
    this.#nick.required = this.#password.required = !isGuest;
    this.#nick.placeholder = isGuest ? "Optional" : "";
    this.#password.autocomplete = isNew ? "new-password" : "current-password";
    this.#submit.className = account ? "" : "primary";
    const onlyLabel = this.#isAuto ? "Connect again" : isGuest && this.#ways.hidden && "Enter";
    this.#submit.textContent = (isGuest && this.getAttribute("guest-label")) || onlyLabel || WAYS[this.#way].submit;
  }

  /** @param {string | null | undefined} token */
  #forget(token) {
    this.#interrupted = null;
    // Another tab may have saved another account since.
    if (this.#account.get()?.token === token) this.#account.set(null);
  }
}
