// Answers by sight and sound.

const MAX_ANSWERS = 20;
const GOOD_ANSWER_MS = 4000;
const TONES = {
  good: { wave: "sine", pitches: [1320], seconds: 0.08, vibration: [30] },
  stop: { wave: "square", pitches: [220, 165, 220, 165], seconds: 0.2, vibration: [300, 100, 300, 100, 300] },
};

let audio;
let silentAt = 0; // sounds wait their turn, so that each scan can be heard

export function sound(name) {
  const { wave, pitches, seconds, vibration } = TONES[name];
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(vibration);
  audio ??= new AudioContext();
  audio.resume();
  const start = Math.min(Math.max(audio.currentTime, silentAt + 0.05), audio.currentTime + 1);
  silentAt = start + pitches.length * seconds;
  const voice = new OscillatorNode(audio, { type: wave });
  pitches.forEach((pitch, i) => voice.frequency.setValueAtTime(pitch, start + i * seconds));
  voice.connect(audio.destination);
  voice.start(start);
  voice.stop(silentAt);
}

const answers = () => document.getElementById("answers");

// show leaves a refusal on the screen until it is dismissed, so that the next scan cannot hide it.
export function show(tone, ...words) {
  const shown = document.getElementById(`answer-${tone}`).content.firstElementChild.cloneNode(true);
  shown.querySelector("span").append(...words);
  for (const earlier of answers().children) {
    if (earlier.matches(".good") || earlier.textContent === shown.textContent) earlier.remove();
  }
  answers().prepend(shown);
  answers().children[MAX_ANSWERS]?.remove();
  if (tone === "good") setTimeout(() => shown.remove(), GOOD_ANSWER_MS);
}

export function answer(tone, ...words) {
  show(tone, ...words);
  sound(tone);
}

export const clearAnswers = () => answers().replaceChildren();

export function showWaiting(scans) {
  const count = document.getElementById("scans-waiting");
  count.hidden = scans === 0;
  count.textContent = say("script.scans_waiting", { count: scans });
}

// showOffline takes the banner's words, or nothing once the connection is back.
export function showOffline(words) {
  const shown = document.querySelector(".offline");
  if (shown?.textContent === words) return;
  shown?.remove();
  if (!words) return;
  const banner = Object.assign(document.createElement("p"), { className: "offline", role: "alert" });
  banner.textContent = words;
  document.getElementById("dock").append(banner);
  sound("stop");
}

document.addEventListener("click", ({ target }) => target.closest("[data-dismiss]")?.parentElement.remove());
