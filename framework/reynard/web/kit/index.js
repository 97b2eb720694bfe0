// The page kit. Pages import it as "../reynard-kit.js".

import { ChatElement } from "./chat.js";
import { LoginElement } from "./login.js";
import { MatchElement } from "./match.js";
import { MenuElement } from "./menu.js";
import { NoticesElement } from "./notices.js";
import { StatusElement } from "./status.js";
import "./styles.js";

export { action, button, onSubmit } from "./actions.js";
export { $, element, fill, quoted, redraw } from "./dom.js";
export { complain, explain, localTime, notice } from "./notices.js";
export { onClient, onRoom, onView, page, useClient } from "./page.js";
export { saved } from "./saved.js";
export { ChatElement, LoginElement, MatchElement, MenuElement };

customElements.define("reynard-notices", NoticesElement);
customElements.define("reynard-status", StatusElement);
customElements.define("reynard-chat", ChatElement);
customElements.define("reynard-menu", MenuElement);
customElements.define("reynard-match", MatchElement);
customElements.define("reynard-login", LoginElement);
