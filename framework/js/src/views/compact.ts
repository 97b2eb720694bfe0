// Decodes the binary updates of a view that holds entities.

import type { Message } from "../wire.js";
import { applyPatch, type Operation } from "./patches.js";

type Step = [numerator: number, denominator: number];

interface EntityLayout {
  path: string;
  fields: string[];
  steps: Step[];
}

interface Entity {
  path: string;
  counts: number[];
  steps: Step[];
}

const WHOLE_VIEW = 2;
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

// Numbers go up to 2^53, and the bit operators stop at 2^32. So this is all arithmetic.
const toSigned = (number: number) => (number % 2 ? -(number + 1) / 2 : number / 2);
const pointerStep = (key: string) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;

class ByteReader {
  offset = 0;
  #bytes: DataView;

  constructor(bytes: DataView) {
    this.#bytes = bytes;
  }

  number(): number {
    for (let [sum, weight] = [0, 1]; ; weight *= 128) {
      const byte = this.#bytes.getUint8(this.offset++);
      sum += (byte % 128) * weight;
      if (byte < 128) return sum;
    }
  }

  float() {
    this.offset += 8;
    return this.#bytes.getFloat64(this.offset - 8);
  }

  text(length = this.number()) {
    this.offset += length;
    return utf8.decode(new Uint8Array(this.#bytes.buffer, this.offset - length, length));
  }
}

// One map of entities. For each field of each item it keeps the last count, to which a difference is added.
class EntityDecoder {
  #layout: EntityLayout;
  #items = new Map<number, Entity>();

  constructor(layout: EntityLayout) {
    this.#layout = layout;
  }

  *operations(reader: ByteReader): Generator<Operation> {
    const { path, fields } = this.#layout;
    for (let count = reader.number(); count > 0; count -= 1) {
      const id = reader.number();
      yield { op: "remove", path: this.#item(id).path };
      this.#items.delete(id);
    }
    const length = reader.number();
    for (const end = reader.offset + length; reader.offset < end; ) {
      const head = reader.number();
      const [id, mask] = [Math.floor(head / 2 ** fields.length), head % 2 ** fields.length];
      if (!mask) this.#items.set(id, { path: path + pointerStep(reader.text()), counts: [], steps: [] });
      const item = this.#item(id);
      const values = fields.flatMap((name, at): [string, unknown][] =>
        (!mask || (mask >> at) & 1 ? [[name, this.#value(reader, item, at, mask && reader.number())]] : []));
      if (mask) for (const [name, value] of values) yield { op: "replace", path: item.path + pointerStep(name), value };
      else yield { op: "add", path: item.path, value: Object.fromEntries(values) };
    }
  }

  #item(id: number): Entity {
    const item = this.#items.get(id);
    if (!item) throw new Error(`There is no entity ${id}.`);
    return item;
  }

  #value(reader: ByteReader, { counts, steps }: Entity, at: number, difference: number): unknown {
    if (difference) {
      counts[at] += toSigned(difference);
    } else {
      const head = reader.number();
      const [kind, rest] = [head % 4, Math.floor(head / 4)];
      if (kind === 2) return reader.float();
      if (kind === 3) return JSON.parse(reader.text(rest));
      [counts[at], steps[at]] = [toSigned(rest), kind === 1 ? this.#layout.steps[at] : [1, 1]];
    }
    return (counts[at] * steps[at][0]) / steps[at][1];
  }
}

// Turns one room's compact updates into the `state` and `patch` events that they stand for.
export class CompactDecoder {
  #milliseconds = 0;
  #input = 0;
  #maps: EntityDecoder[] | undefined;

  decode(reader: ByteReader, isWhole: boolean): Message {
    if (isWhole) this.#milliseconds = this.#input = 0;
    const time = (this.#milliseconds += toSigned(reader.number())) / 1000;
    const input = (this.#input += toSigned(reader.number()));
    const text = JSON.parse(reader.text() || "[]");
    if (isWhole) this.#maps = text.entities.map((layout: EntityLayout) => new EntityDecoder(layout));
    if (!this.#maps) throw new Error("A compact update came before the whole view.");
    const operations = this.#maps.flatMap((map) => [...map.operations(reader)]);
    if (!isWhole) return { event: "patch", data: [...text, ...operations], time, input };
    return { event: "state", data: applyPatch(text.view, operations), time, input, tickRate: text.tickRate };
  }
}

export function expand(bytes: DataView, decoderOf: (room: number) => CompactDecoder | undefined): Message {
  const reader = new ByteReader(bytes);
  const [kind, room] = [reader.number(), reader.number()];
  const update = decoderOf(room)?.decode(reader, kind === WHOLE_VIEW);
  return update ? { ...update, room, isCompact: true } : {};
}
