// The optional type parameters of Client and Room. Without one, any name and any data will do.

import type { Untyped } from "./common.js";

/** What an extension takes and sends. */
export interface ExtensionSchema {
  /** By name: `{ data, result }`. */
  commands: object;
  /** By name, their data. */
  messages: object;
}

export interface RoomSchema extends ExtensionSchema {
  view: unknown;
}

export interface ZoneSchema extends ExtensionSchema {
  /** The schema of the rooms that a user joins. */
  room: RoomSchema;
}

type IfUntyped<Schema, Then, Else> = 0 extends 1 & Schema ? Then : Else;
type Field<Holder, Key> = Key extends keyof Holder ? Holder[Key] : never;
type Command<Schema extends ExtensionSchema, Name> = Field<Schema["commands"], Name>;

export type CommandName<Schema extends ExtensionSchema> = keyof Schema["commands"] & string;
export type MessageName<Schema extends ExtensionSchema> = keyof Schema["messages"] & string;

/** The arguments after a command's name. `data` may be left out if all of its keys may. */
export type CommandArguments<Schema extends ExtensionSchema, Name, Options> = IfUntyped<
  Schema,
  [data?: object, options?: Options],
  object extends Field<Command<Schema, Name>, "data">
    ? [data?: Field<Command<Schema, Name>, "data">, options?: Options]
    : [data: Field<Command<Schema, Name>, "data">, options?: Options]
>;

/** `Fallback` is what the caller has named, as in `call<number>("count")`. */
export type CommandResult<Schema extends ExtensionSchema, Name, Fallback = Untyped> = IfUntyped<
  Schema,
  Fallback,
  Field<Command<Schema, Name>, "result">
>;

export type MessageData<Schema extends ExtensionSchema, Name, Fallback = Untyped> = IfUntyped<
  Schema,
  Fallback,
  Field<Schema["messages"], Name>
>;

export type ViewOf<Schema extends RoomSchema, Fallback = Untyped> = IfUntyped<Schema, Fallback, Schema["view"]>;
export type RoomOf<Schema extends ZoneSchema> = Schema["room"];
