// As much of Node as the scripts in tests/client use.

const output = new TransformStream();
const [printer, lines] = [output.writable.getWriter(), output.readable.getReader()];
const input = new EventTarget();

// For the test: starts a script, takes the next line that it prints, and answers.
window.run = (script, ...argv) => {
  window.process = { argv: ["node", script, ...argv] };
  console.log = (line) => printer.write(line);
  import(script).catch((error) => printer.write(`${error}\n${error.stack}`));
};
window.readLine = async () => (await lines.read()).value;
window.writeLine = () => input.dispatchEvent(new Event("line"));

export const createInterface = () => ({ once: (name, listener) => input.addEventListener(name, listener, { once: true }), close() {} });

export function readFileSync(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.send();
  return request.responseText;
}

function isDeepEqual(a, b) {
  if (Object.is(a, b)) return true;
  if (!(a instanceof Object) || !(b instanceof Object) || Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (a instanceof Map || a instanceof Set) return isDeepEqual([...a], [...b]);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isDeepEqual(a[key], b[key]));
}

function check(holds, actual, expected) {
  if (!holds) throw new Error(`${JSON.stringify(actual)} does not fit ${JSON.stringify(expected)}`);
}

function checkError(error, expected) {
  if (expected.prototype instanceof Error) check(error instanceof expected, String(error), expected.name);
  else if (expected instanceof Function) check(expected(error), String(error), String(expected));
  else for (const [key, value] of Object.entries(expected)) check(isDeepEqual(error[key], value), error[key], value);
}

const assert = {
  ok: (value) => check(value, value, true),
  equal: (actual, expected) => check(Object.is(actual, expected), actual, expected),
  notEqual: (actual, other) => check(!Object.is(actual, other), actual, "another value"),
  deepEqual: (actual, expected) => check(isDeepEqual(actual, expected), actual, expected),
  match: (text, pattern) => check(pattern.test(text), text, String(pattern)),
  rejects: (promise, expected) => promise.then((value) => check(false, value, "a rejection"), (error) => checkError(error, expected)),
  throws(action, expected) {
    try {
      action();
    } catch (error) {
      return checkError(error, expected);
    }
    check(false, "a return", "an error");
  },
  fail(message) {
    throw new Error(message);
  },
};

export default assert;
