// The Urge button, and the gong that answers it.

import { $, action, saved } from "../reynard-kit.js";
import { nameAt } from "./seats.js";

const isMuted = saved("muted", false);

let audio, hiding, cooling;

function showMuting() {
  $("mute").ariaPressed = isMuted.get();
}

function strike() {
  audio ??= new AudioContext();
  // A browser stays silent until the page has been touched, and would then play all that it had saved up.
  if (!navigator.userActivation.hasBeenActive) return;
  audio.resume();
  // Partials that are no multiples of each other sound like metal.
  for (const [pitch, loudness] of [[196, 0.25], [293, 0.12], [467, 0.08], [731, 0.04]]) {
    const tone = new OscillatorNode(audio, { frequency: pitch });
    const level = new GainNode(audio, { gain: loudness });
    level.gain.setTargetAtTime(0, audio.currentTime, 0.4);
    tone.connect(level).connect(audio.destination);
    tone.start();
    tone.stop(audio.currentTime + 2.5);
  }
}

function showUrge(view, { by, seat }) {
  const { mine, seconds } = view;
  const whom = seat === null ? "the table" : seat === mine?.seat ? "you" : nameAt(view, seat);
  $("gongText").textContent = `${by === mine?.seat ? "You urge" : `${nameAt(view, by)} urges`} ${whom} to hurry!`;
  $("gong").hidden = false;
  $("urge").disabled = true;
  clearTimeout(hiding);
  clearTimeout(cooling);
  hiding = setTimeout(() => ($("gong").hidden = true), 2500);
  cooling = setTimeout(() => ($("urge").disabled = false), 1000 * seconds.urge);
  if (!isMuted.get()) strike();
}

export function listenForUrges(room) {
  $("urge").onclick = action(() => room.call("urge"));
  return room.onMessage("urged", (urge) => room.state && showUrge(room.state, urge));
}

$("mute").onclick = action(() => {
  isMuted.set(!isMuted.get());
  showMuting();
});
showMuting();
