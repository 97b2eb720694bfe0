import type { Untyped } from "../common.js";
import { type Container, holds, isContainer, splitPointer } from "./values.js";

export interface Operation {
  op: "add" | "remove" | "replace";
  path: string;
  value?: Untyped;
}

// Gives a new view, which shares its untouched parts with the old.
export function applyPatch(view: unknown, operations: Operation[]): unknown {
  const holder = { view };
  const copies = new Set();
  // An assignment to `__proto__` would change the prototype.
  const put = (object: Container, key: string, value: unknown) =>
    Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  for (const { op, path, value } of operations) {
    const misfit = () => new Error(`Cannot ${op} at "${path}".`);
    let [parent, key]: [Container, string] = [holder, "view"];
    for (const step of splitPointer(path)) {
      if (!holds(parent, key) || !isContainer(parent[key])) throw misfit();
      let child = parent[key];
      if (!copies.has(child)) {
        child = Array.isArray(child) ? [...child] : { ...child };
        copies.add(child);
        put(parent, key, child);
      }
      [parent, key] = [child, Array.isArray(child) && step === "-" ? String(child.length) : step];
    }
    const isList = Array.isArray(parent);
    if (op === "add" ? isList && !(/^\d+$/.test(key) && Number(key) <= parent.length) : !holds(parent, key)) throw misfit();
    if (op === "add" && isList) parent.splice(Number(key), 0, value);
    else if (op === "add" || op === "replace") put(parent, key, value);
    else if (op === "remove" && isList) parent.splice(Number(key), 1);
    else if (op === "remove") delete parent[key];
    else throw misfit();
  }
  return holder.view;
}
