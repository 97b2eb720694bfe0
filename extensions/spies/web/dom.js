// Building blocks. Strings go into the page through `append`, so whatever a user wrote stays text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// Isolated, so that right-to-left text cannot reorder what is around it.
export const quoted = (text) => element("bdi", {}, text);

export const dot = (colour) => element("span", { className: "dot", style: `background: ${colour}` });

export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// A sandboxed frame may get no submit event, but Enter still clicks the button.
export function onSubmit(form, handle) {
  form.querySelector("[type=submit]").onclick = (event) => {
    event.preventDefault();
    if (form.reportValidity()) handle(form.elements);
  };
}

let toastTimer;

export function toast({ code, message }) {
  // The door says that, and a toast would outlast the next login.
  if (code === "connectionClosed") return;
  Object.assign($("toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 4000);
}

// Gives a context with a pixel for each of the screen's, on which the canvas is `width` units wide.
export function contextOf(canvas, width = canvas.clientWidth) {
  const [across, down] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * Math.min(devicePixelRatio, 2)));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.setTransform(across / width, 0, 0, across / width, 0, 0);
  return context;
}
