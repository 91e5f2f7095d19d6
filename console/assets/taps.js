// Forms that htmx posts, as on the picker's screen. They go one at a time, and survive a gap in the Wi-Fi.
// Each scan for a box with data-scan="send" posts that box's form.
import { attempt, resent, sendUntilAnswered } from "./network.js";
import { deliver, onScan, quiet } from "./scanner.js";
import { answer, show, showOffline, showWaiting, sound } from "./signals.js";

const LATE_TRIGGER_MS = 1000; // nobody reads a tote's number, counts out its share and scans it sooner

const scans = [];
let filled; // the latest scan that was posted: its text, its tote, and when its answer was shown
let taps = 0;
let waiting = false; // for the answer to a tap
let begun = ""; // what was in the box when the screen was replaced

const box = () => document.querySelector("[data-scan=send]");
const tote = () => box()?.form.elements.tote?.value;

async function sendTap(address, request) {
  const main = document.querySelector("main");
  const response = await sendUntilAnswered(address, (again) => (again ? resent(request) : request), () => {
    main.inert = true;
    showOffline(say("script.offline_tap"));
  });
  main.inert = false;
  await quiet();
  return response;
}

// A poll that fails, or that a tap overtook, must not replace the screen.
async function poll(address, request) {
  const unchanged = new Response(null, { status: 204 });
  if (waiting || document.hidden) return unchanged;
  const tapsBefore = taps;
  const response = await attempt(address, request);
  await quiet();
  if (taps !== tapsBefore) return unchanged;
  showOffline(response?.ok ? undefined : say("script.offline_poll"));
  return response?.ok ? response : unchanged;
}

function post(input, text) {
  const before = input.value;
  input.value = text;
  input.form.requestSubmit();
  input.value = before;
  waiting = true;
  filled = { text, tote: tote() };
}

const isLateTrigger = (text) =>
  text === filled?.text && filled.tote !== tote() && performance.now() - filled.shownAt < LATE_TRIGGER_MS;

// Each scan is about the screen that the one before it left. One that was made for another tote is a double trigger.
function sendNextScan() {
  while (!waiting && scans.length > 0) {
    const { text, forTote } = scans.shift();
    const input = box();
    if (!input) deliver(text, { box: null });
    else if (forTote !== tote()) answer("stop", say("script.scan_before_tote"));
    else if (isLateTrigger(text)) answer("stop", say("script.scan_repeated"));
    else if (input.form.reportValidity()) post(input, text);
    else answer("stop", input.form.querySelector(":invalid").validationMessage);
  }
  showWaiting(scans.length);
}

onScan("send", ({ text }) => {
  scans.push({ text, forTote: tote() });
  sendNextScan();
});

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches("[data-poll]")) ctx.fetch = poll;
  if (!ctx.sourceElement.matches("form[hx-post]:not([enctype])")) return;
  ctx.fetch = sendTap;
  taps++;
  waiting = true;
  const input = box();
  if (ctx.sourceElement === input?.form && ctx.request.body.get(input.name) === input.value) input.value = "";
});

// No key can come between these two events, as long as the layout gives htmx no settle delay.
document.addEventListener("htmx:before:swap", () => (begun = box()?.value ?? ""));

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (box()) box().value = begun; // and not the scan that was refused, or the next would be glued to it
  if (ctx.fetch !== sendTap && ctx.fetch !== poll) return;
  if (document.querySelector("[data-code], [data-sound=stop]")) sound("stop");
  else if (ctx.fetch === sendTap) sound("good");
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.fetch !== sendTap || ctx.hx?.redirect) return;
  waiting = false;
  if (filled) filled.shownAt ??= performance.now();
  // The next scan's answer will replace this refusal before it can be read.
  const refusal = document.querySelector("#content > :is([data-code], .stop)");
  if (refusal && scans.length > 0 && box()) show("stop", refusal.lastChild.textContent);
  sendNextScan();
});

document.addEventListener("submit", (event) => {
  if (!waiting) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
