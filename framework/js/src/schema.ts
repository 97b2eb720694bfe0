// The optional type parameters of Client and Room, which `reynard types` prints. Without one, any name and any data will do.

import type { Untyped } from "./common.js";

/** What an extension takes and sends. */
export interface ExtensionSchema {
  /** By name: `{ data, result }`, and `isInput: true` for a tick input. */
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
  /** The schemas of the rooms whose names are known. */
  rooms?: object;
  /** The schemas of the rooms of matchmaking's games. */
  games?: object;
}

type IfUntyped<Schema, Then, Else> = 0 extends 1 & Schema ? Then : Else;
type Field<Holder, Key> = Key extends keyof Holder ? Holder[Key] : never;
type Command<Schema extends ExtensionSchema, Name> = Field<Schema["commands"], Name>;

export type CommandName<Schema extends ExtensionSchema> = keyof Schema["commands"] & string;
export type InputName<Schema extends ExtensionSchema> = IfUntyped<
  Schema,
  string,
  { [Name in CommandName<Schema>]: Command<Schema, Name> extends { isInput: true } ? Name : never }[CommandName<Schema>]
>;
export type MessageName<Schema extends ExtensionSchema> = keyof Schema["messages"] & string;

/** The arguments after a command's name. `data` may be left out if all of its keys may. */
export type CommandArguments<Schema extends ExtensionSchema, Name, Options> = IfUntyped<
  Schema,
  [data?: object, options?: Options],
  Record<never, never> extends Field<Command<Schema, Name>, "data">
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

/** The schema of the room or game of that name. */
export type RoomCalled<Schema extends ZoneSchema, List extends "rooms" | "games", Name> = IfUntyped<
  Schema,
  Untyped,
  Name extends keyof Schema[List] ? Extract<Schema[List][Name], RoomSchema> : Schema["room"]
>;

type Step<Value, Key extends string> = Value extends readonly unknown[]
  ? Key extends keyof Value & `${number}`
    ? Value[Key]
    : Key extends `${number}`
      ? Value[number]
      : never
  : Value extends object
    ? Key extends keyof Value
      ? Value[Key]
      : Key extends `${infer Index extends keyof Value & number}`
        ? Value[Index]
        : never
    : never;

// Escapes, and steps that are known only at run time, are not followed.
type Descend<Value, Path extends string> = unknown extends Value
  ? Value
  : Path extends `${string}~${string}`
    ? Untyped
    : Path extends `${infer Key}/${infer Rest}`
      ? Descend<Next<Value, Key>, Rest>
      : Next<Value, Path>;
type Next<Value, Key extends string> = string extends Key
  ? string extends keyof NonNullable<Value>
    ? Step<Value, Key>
    : Untyped
  : Step<Value, Key>;

/** The part of the view at a JSON pointer. It is `never` if the view has no such part. */
export type PartOf<Schema extends RoomSchema, Path extends string, Fallback = Untyped> = IfUntyped<
  Schema,
  Fallback,
  string extends Path ? Fallback : Path extends `/${infer Rest}` ? Descend<Schema["view"], Rest> : Path extends "" ? Schema["view"] : never
>;

/** An item of the map at a JSON pointer. */
export type ItemOf<Schema extends RoomSchema, Path extends string, Fallback = Untyped> = IfUntyped<
  Schema,
  Fallback,
  string extends Path ? Fallback : ValueIn<NonNullable<PartOf<Schema, Path>>>
>;
type ValueIn<Part> = IfUntyped<Part, Untyped, Part extends object ? Exclude<Part[keyof Part], undefined> : unknown>;

/** A JSON pointer that the view has. */
export type PathIn<Schema extends RoomSchema, Path extends string> = Path &
  ([PartOf<Schema, Path>] extends [never] ? "a path that the view has" : unknown);
