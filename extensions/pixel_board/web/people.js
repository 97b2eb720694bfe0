// Who is here, and what they say. Whatever a user wrote goes into the page as text, never as markup.

const MAX_LINES = 200;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function nameOf(user) {
  const name = element("bdi", "name", user.name);
  // The golden angle gives neighbouring ids distant hues.
  name.style.setProperty("--hue", (user.id * 137.5 + 70) % 360);
  return name;
}

export function showMembers(list, seats, room) {
  const members = [...(room?.users.values() ?? [])];
  const entry = (user) => {
    const remark = user === room.me ? " (you)" : user.isAway ? " (away)" : "";
    return element("li", user.isAway ? "away" : "", nameOf(user), element("small", "", remark));
  };
  list.replaceChildren(...members.map(entry));
  seats.textContent = room ? `${room.userCount} of ${room.maxUsers}` : "";
}

export class ChatLog {
  #log;

  constructor(log) {
    this.#log = log;
  }

  say(user, text) {
    this.#add(element("p", "said", nameOf(user), " ", element("bdi", "", text)));
  }

  note(user, deed) {
    this.#add(element("p", "note", element("bdi", "", user.name), ` ${deed}`));
  }

  warn(text) {
    this.#show(element("p", "error", text));
  }

  // What has become of one of the user's own messages. Gives the line.
  report(className, verdict, text, reason = "") {
    return this.#show(element("p", className, `${verdict}: `, element("bdi", "", text), reason && ` (${reason})`));
  }

  scrollToEnd() {
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  #show(line) {
    this.#add(line);
    this.scrollToEnd();
    return line;
  }

  #add(line) {
    const log = this.#log;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(line);
    if (log.childElementCount > MAX_LINES) log.firstElementChild.remove();
    if (following) this.scrollToEnd();
  }
}
