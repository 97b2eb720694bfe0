// Carries out the conformance suite's orders on the JavaScript client. See docs/contributing/conformance.md.

import { Client, connect, Refusal, Room } from "../../../framework/reynard/client/reynard.js";

const objects = [];
const unsubscribes = new Map();

function encode(_, value) {
  if (value instanceof Client || value instanceof Room) {
    if (!objects.includes(value)) objects.push(value);
    return { $object: objects.indexOf(value) };
  }
  if (value instanceof Refusal) return { code: value.code, message: value.message };
  return value instanceof Map ? Object.fromEntries(value) : (value ?? null);
}

const decode = (_, value) => (value?.$object === undefined ? value : objects[value.$object]);
let write;
const print = (line) => write(JSON.stringify(line, encode));

const orders = {
  connect: ({ url, transport, options }) => connect(url, { transport, ...options }),
  get: ({ target, name }) => target[name],
  call({ target, name, args, options }) {
    if (name === "joinRoom" && options?.code) return target.joinRoom({ code: options.code }, options);
    return target[name](...args, ...(options ? [options] : []));
  },
  listen({ id, target, name, args, read }) {
    const count = { onAdd: 2, onRemove: 2, onChange: 3 }[name] ?? 1;
    const listener = (...heard) => print({ id, heard: read ? [read.target[read.name]] : heard.slice(0, count) });
    unsubscribes.set(id, target[name](...args, listener));
  },
  unlisten: ({ listener }) => unsubscribes.get(listener)(),
};

async function carryOut(line) {
  const order = JSON.parse(line, decode);
  try {
    print({ id: order.id, ok: await orders[order.do](order) });
  } catch (error) {
    print(error instanceof Refusal ? { id: order.id, refused: error } : { id: order.id, failed: error.stack });
  }
}

/** Takes the function that prints a line, and gives the one that carries out a line. */
export function start(writeLine) {
  write = writeLine;
  return carryOut;
}
