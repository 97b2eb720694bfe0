import { session, setSession } from "./session.js";

/** `steps` is the path, and `data` the query or the body. Throws an Error that an admin can read. */
export async function request(method, steps, data = {}) {
  const given = Object.entries(data).filter(([, value]) => value != null && value !== "");
  const query = method === "GET" && given.length ? `?${new URLSearchParams(given)}` : "";
  const { token } = session() ?? {};
  const response = await fetch(`api/${steps.map(encodeURIComponent).join("/")}${query}`, {
    method,
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: method === "GET" ? null : JSON.stringify(Object.fromEntries(given)),
    signal: method === "GET" || steps[0] === "sessions" ? AbortSignal.timeout(30_000) : null,
  }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (error?.code === "notLoggedIn" && token === session()?.token) setSession(null);
  throw new Error(error?.message ?? `The server answered with status ${response.status}.`);
}

/** The nodes of a cluster that answers have lacked, until the page takes them to show. */
export const missing = new Set();

// A state may hold integers that a JavaScript number would round. They are only ever shown.
const keepDigits = (_, value, { source } = {}) =>
  /^-?\d{16,}$/.test(source) && !Number.isSafeInteger(value) ? JSON.rawJSON(source) : value;

const asJson = (method) => async (steps, data) => {
  const answer = JSON.parse(await (await request(method, steps, data)).text(), keepDigits);
  if (method === "GET") answer.missing?.forEach((node) => missing.add(node));
  return answer;
};

export const get = asJson("GET");
export const post = asJson("POST");
export const remove = asJson("DELETE");
