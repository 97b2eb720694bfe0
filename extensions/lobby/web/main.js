// Logs in, gives the client to the parts of the page, and leads back to the door when the session ends.

import { connect, resume } from "../reynard.js";
import { mountAccount } from "./account.js";
import { keepPage } from "./carry.js";
import { Chat } from "./chat.js";
import { $ } from "./dom.js";
import { closeDoor, holdDoor, openDoor } from "./door.js";
import { mountDuel } from "./duel.js";
import { Friends } from "./friends.js";
import { mountInvitations } from "./invitations.js";
import { forget, recall, remember } from "./memory.js";
import { mountModeration } from "./moderation.js";
import { explain } from "./notices.js";
import { mountPlay } from "./play.js";
import { mountProfiles } from "./profiles.js";
import { mountRanking } from "./ranking.js";
import { mountRoom } from "./room.js";
import { mountRooms } from "./rooms.js";
import { forgetToken, saveAccount } from "./saved.js";
import { mountSeat } from "./seat.js";
import { Tabs } from "./tabs.js";

const ZONE = "lobby";
const STATUS_TEXT = { idle: "Not connected", connected: "Connected", reconnecting: "Reconnecting…" };

// One object for all logins, because the buttons in the chat's old lines lead through it.
const lobby = {};
let restorePage = null;

function showStatus(status) {
  $("status").dataset.status = status;
  $("status").firstElementChild.textContent = STATUS_TEXT[status] ?? "Connecting…";
}

function clearStage() {
  if ($("lobby")) restorePage = keepPage(lobby);
  $("stage").replaceChildren();
  $("me").hidden = $("logOut").hidden = true;
}

function showDoor(problem) {
  clearStage();
  showStatus("idle");
  openDoor(enter, problem && explain(problem));
}

function showLobby(client, isNewLogin) {
  const { name, role } = client.user;
  const isSameUser = recall().name === name;
  clearStage();
  if (!isSameUser) forget();
  remember({ name, isGuest: role === "guest" });
  closeDoor();
  showStatus(client.status);
  $("stage").replaceChildren($("lobbyTemplate").content.cloneNode(true));
  Object.assign(lobby, { client, tabs: new Tabs() });
  lobby.friends = new Friends(lobby);
  lobby.chat = new Chat(lobby);
  const parts = [mountProfiles, mountAccount, mountRoom, mountRooms, mountInvitations];
  for (const mount of [...parts, mountPlay, mountDuel, mountRanking, mountModeration]) mount(lobby);
  if (isSameUser) restorePage?.();
  restorePage = null;
  mountSeat(lobby, isNewLogin);

  client.on("statusChanged", (status) => {
    if (status !== "closed") return showStatus(status);
    if (!client.closeReason) forget();
    // The server has restarted, or this page was away for too long. The stage stays, so that typing goes on.
    const hasLapsed = client.closeReason?.code === "noSession";
    if (hasLapsed && client.token) enter({ token: client.token });
    else if (hasLapsed && role === "guest") enter({ nick: name });
    else showDoor(client.closeReason);
  });
}

// Connects only now, because the server closes a connection that is slow to log in.
async function enter({ nick = "", password, token, isNew }) {
  holdDoor();
  showStatus("connecting");
  let client;
  try {
    client = await connect({ surviveReload: true });
    await (isNew ? client.register(ZONE, nick, password) : client.login(ZONE, nick, { password, token }));
  } catch (error) {
    client?.close();
    if (error.code === "badToken") forgetToken(token);
    return showDoor(error);
  }
  saveAccount(client);
  showLobby(client, true);
}

showStatus("connecting");
const resumed = await resume();
if (resumed) showLobby(resumed, false);
else showDoor();
