import type { Container } from "../views/values.js";

/** Gives an item whose numbers are that share of the way from one to the other. */
export function blend<Item extends Container>(from: Item, to: Item | undefined, share: number): Item {
  if (from === to || !from || !to || typeof from !== "object") return from;
  const item: Container = { ...from };
  for (const [field, value] of Object.entries(from)) {
    if (typeof value === "number" && typeof to[field] === "number") item[field] = value + (to[field] - value) * share;
  }
  return item as Item;
}
