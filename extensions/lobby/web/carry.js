// Takes what the user had on the page into the one that is built for their next login.

import { $, quoted } from "./dom.js";

const fieldsOf = (root) => [...root.querySelectorAll("input, select")];

// Call it before the stage is replaced. It gives the function to call once the new one is mounted.
export function keepPage(lobby) {
  const [old, log, dialog] = [$("lobby"), $("chatLog"), document.querySelector("dialog[open]")];
  const [focused, panel] = [document.activeElement, lobby.tabs.panel];
  return () => {
    const fields = fieldsOf($("lobby"));
    lobby.tabs.show(panel);
    lobby.tabs.show("chat");
    for (const [index, field] of fieldsOf(old).entries()) {
      Object.assign(fields[index], { value: field.value, checked: field.checked });
      if (field === focused) fields[index].focus();
    }
    $("chatLog").prepend(...log.children);
    lobby.chat.warn("You were disconnected. Messages may be missing, and your last clicks may have done nothing.");
    if (dialog?.querySelector("form")) reportClosed(lobby, dialog);
  };
}

// Its buttons act on a session that has ended, so it cannot stay.
function reportClosed({ chat }, dialog) {
  const typed = fieldsOf(dialog).filter(({ type, value }) => type === "text" && value);
  const title = dialog.querySelector("#dialogTitle").textContent;
  chat.warn("“", quoted(title), "” was closed unfinished. ", quoted(typed.map(({ value }) => value).join(", ")));
}
