// The picker's screen: sounds, and taps that survive a gap in the Wi-Fi.
"use strict";

const ATTEMPT_MS = 6000;
const RETRY_MS = 1000;
const TONES = {
  good: { wave: "sine", pitches: [1320], seconds: 0.08, vibration: [30] },
  stop: { wave: "square", pitches: [220, 165, 220, 165], seconds: 0.2, vibration: [300, 100, 300, 100, 300] },
};

let audio;
let taps = 0;
let waiting = false; // for the answer to a tap

function sound(name) {
  const { wave, pitches, seconds, vibration } = TONES[name];
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(vibration);
  audio ??= new AudioContext();
  audio.resume();
  const voice = new OscillatorNode(audio, { type: wave });
  pitches.forEach((pitch, i) => voice.frequency.setValueAtTime(pitch, audio.currentTime + i * seconds));
  voice.connect(audio.destination);
  voice.start();
  voice.stop(audio.currentTime + pitches.length * seconds);
}

function showOffline(offline) {
  document.querySelector("main").inert = offline;
  const shown = document.querySelector(".offline");
  if (!offline) shown?.remove();
  if (offline && !shown) {
    const banner = Object.assign(document.createElement("p"), { className: "offline", role: "alert" });
    banner.textContent = "No connection. Wait here: your last tap is being sent again, and will count once.";
    document.body.append(banner);
    sound("stop");
  }
}

// attempt resolves to a whole answer, or to nothing when the network or the server is away.
async function attempt(address, request) {
  try {
    const response = await fetch(address, { ...request, signal: AbortSignal.timeout(ATTEMPT_MS) });
    await response.clone().arrayBuffer();
    return response.status > 500 ? null : response;
  } catch {
    return null;
  }
}

// The form carries its idempotency key, so the server acts once however often it arrives.
async function sendUntilAnswered(address, request) {
  taps++;
  waiting = true;
  let response;
  while (!(response = await attempt(address, request))) {
    showOffline(true);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
  showOffline(false);
  waiting = false;
  return response;
}

// A poll that fails, or that a tap overtook, must not replace the screen.
async function poll(address, request) {
  const tapsBefore = taps;
  const response = waiting || document.hidden ? null : await attempt(address, request);
  return response?.ok && taps === tapsBefore ? response : new Response(null, { status: 204 });
}

document.addEventListener("htmx:before:request", (event) => {
  const { ctx } = event.detail;
  if (ctx.sourceElement.matches("[data-poll]")) ctx.fetch = poll;
  else if (ctx.sourceElement.closest("#pick")) ctx.fetch = sendUntilAnswered;
});

document.addEventListener("submit", (event) => {
  if (!waiting) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// The second half of a double tap could land on the next item's button, which has a key of its own.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#pick button")) event.preventDefault();
}, true);

// What the picker has typed about the current item outlives a change to the rest of the list.
let typed;

const inputName = (input) => `${input.form.elements.do.value} ${input.name}`;
const currentInputs = () => [...document.querySelectorAll("#current input:not([type=hidden])")];

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  const unsent = currentInputs().filter((input) => input.form !== ctx.sourceElement);
  const focused = unsent.find((input) => input === document.activeElement);
  typed = {
    item: document.getElementById("current")?.dataset.item,
    values: new Map(unsent.map((input) => [inputName(input), input.value])),
    focus: focused && inputName(focused),
    open: document.querySelector("#current details[open]")?.id,
  };
});

// restoreTyped returns the input that had the focus, if it is still there.
function restoreTyped() {
  if (!typed?.item || typed.item !== document.getElementById("current")?.dataset.item) return undefined;
  for (const input of currentInputs()) input.value = typed.values.get(inputName(input)) ?? input.value;
  if (typed.open) document.getElementById(typed.open)?.setAttribute("open", "");
  return currentInputs().find((input) => inputName(input) === typed.focus);
}

document.addEventListener("htmx:after:swap", () => {
  const signal = document.querySelector("[data-sound]");
  if (signal) sound(signal.dataset.sound);
  (restoreTyped() ?? document.querySelector("#scan [name=barcode]"))?.focus({ preventScroll: true });
});
