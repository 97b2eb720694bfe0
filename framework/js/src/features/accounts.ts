import type { Client } from "../client.js";
import type { Changes, Person, Role, User, Variables } from "../shapes.js";
import { ask, ClientCalls } from "./base.js";

export interface UserInfo extends Person {
  role: Role;
  /** Seconds since 1970; null for a guest. */
  createdAt: number | null;
  profile: Variables;
}

export class AccountCalls extends ClientCalls {
  /** Makes an account, and logs in to it. With a guest's token, it has that guest's key. */
  async register(this: Client, zone: string, nick: string, password: string, options?: { guestToken?: string | null }): Promise<User> {
    return (await ask(this, "register", { zone, nick, password }, options))?.user;
  }

  /** Makes an account of the guest who is logged in, under their name. They stay where they are. */
  async registerGuest(this: Client, password: string): Promise<User> {
    return (await ask(this, "registerGuest", { password }))?.user;
  }

  /** Revokes every token, and gives a new one. */
  async changePassword(this: Client, password: string, newPassword: string): Promise<string> {
    return (await ask(this, "changePassword", { password, newPassword }))?.token;
  }

  /** Without `token`, revokes all of the account's. */
  revokeToken(this: Client, options?: { token?: string }): Promise<void> {
    return ask(this, "revokeToken", {}, options);
  }

  /** For the header `Authorization: Bearer`. It lasts while this session stays on its node. */
  getRouteToken(this: Client): Promise<{ zone: string; token: string }> {
    return ask(this, "getRouteToken", {});
  }

  /** Looks a user up; by default, oneself. */
  finger(this: Client, options?: { name?: string }): Promise<UserInfo> {
    return ask(this, "finger", {}, options);
  }

  /** Sets these fields of the account's profile, where null deletes, and gives the whole profile. */
  setProfile(this: Client, profile: Changes): Promise<Variables> {
    return ask(this, "setProfile", { profile });
  }

  /** Changes an account's role. */
  setRole(this: Client, name: string, role: Exclude<Role, "guest">): Promise<void> {
    return ask(this, "setRole", { name, role });
  }
}
