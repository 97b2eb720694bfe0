// The form that logs in or makes the first admin, and logging out.
import { post } from "./api.js";
import { submitting } from "./forms.js";
import { endingSessions, keepSecrets, markEnded, markEnding, session, setSession, setupCode } from "./session.js";

const RETRY_MILLISECONDS = 2000;

const [door, invitation, unfinished] = ["door", "invitation", "unfinished"].map((id) => document.getElementById(id));
let checks = 0;
let retry;

function draw(text) {
  invitation.textContent = text;
  door.querySelector("button").textContent = setupCode() ? "Create the admin" : "Log in";
  door.elements.password.autocomplete = setupCode() ? "new-password" : "current-password";
}

/** Turns to logging in if the set-up link is of no use, and says what to do if there is nobody to log in as. */
async function checkSetup() {
  const [code, check] = [setupCode(), ++checks];
  const answer = await post(["setup", "check"], { code }).catch(() => null);
  if (!answer || answer.isValid || check !== checks || code !== setupCode()) return;
  keepSecrets({ setupCode: null });
  if (session()) setSession(session());
  else if (answer.hasAdmin) draw(`${code ? "The first admin has been set up. " : ""}Log in with an admin's account.`);
  else {
    const cause = code ? "This link is from an earlier start of the server, or from another node." : "There is no admin yet.";
    draw(`${cause} Open the set-up link that the server printed at its latest start, or run “reynard user add NAME --role admin” there.`);
  }
}

export function showLogin() {
  draw(setupCode() ? "Choose a name for the first admin, and a password of at least 8 characters." : "Log in with an admin's account.");
  door.querySelector(".problem").textContent = "";
  door.elements.name.focus();
  checkSetup();
}

submitting(door, async () => {
  const [credentials, code] = [Object.fromEntries(new FormData(door)), setupCode()];
  try {
    const admin = await (code ? post(["setup"], { ...credentials, code }) : post(["login"], credentials));
    door.reset();
    setSession(admin);
  } catch (error) {
    if (code) await checkSetup();
    throw error;
  }
});

/** Goes on until the server has confirmed each. */
export async function finishLogouts() {
  for (const sessionId of endingSessions()) await post(["sessions", "end"], { sessionId }).then(() => markEnded(sessionId), () => {});
  unfinished.hidden = !endingSessions().length;
  clearTimeout(retry);
  if (!unfinished.hidden) retry = setTimeout(finishLogouts, RETRY_MILLISECONDS);
}

export function logOut() {
  if (session()) markEnding(session().sessionId);
  setSession(null);
  finishLogouts();
}
