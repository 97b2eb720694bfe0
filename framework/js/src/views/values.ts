// Looks into views, and compares them.

import type { Untyped } from "../common.js";

export type Container = Record<string, Untyped>;

export const isContainer = (value: unknown): value is Container => typeof value === "object" && value !== null;

// Only own keys are data, and an array's `length` is not.
export const holds = (value: unknown, key: string) => isContainer(value) && Object.prototype.propertyIsEnumerable.call(value, key);

export function splitPointer(path: string) {
  if (typeof path !== "string" || /^[^/]/.test(path)) throw new TypeError(`A path starts with a slash: "/${path}".`);
  return path.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isContainer(a) || !isContainer(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const [keys, others] = [Object.keys(a), Object.keys(b)];
  return keys.length === others.length && keys.every((key, index) => key === others[index] && isSame(a[key], b[key]));
}

/** Gives the arguments of a listener's calls, for a map that has changed. */
export type Comparison = (before: Container, after: Container) => unknown[][];

const keysOnlyIn = (map: Container, other: Container) => Object.keys(map).filter((key) => !holds(other, key));
export const addedItems: Comparison = (before, after) => keysOnlyIn(after, before).map((key) => [after[key], key]);
export const removedItems: Comparison = (before, after) => addedItems(after, before);
export const changedItems: Comparison = (before, after) =>
  Object.keys(after)
    .filter((key) => holds(before, key) && !isSame(before[key], after[key]))
    .map((key) => [after[key], key, before[key]]);
