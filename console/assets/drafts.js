// A delivery, transfer or basket. Scans and presses are steps, which go to the server one at a time, each with the
// whole form. The browser keeps the form and the steps, under the person's name, until the draft is booked.
import { IN_PLACE, pageOf, resent, sendUntilAnswered } from "./network.js";
import { onScan, quiet } from "./scanner.js";
import { answer, clearAnswers, show, showWaiting, sound } from "./signals.js";

const PREFIX = "fefo draft ";
const PERSON = "fefo person"; // who is signed in, for the browser's other tabs
const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000; // since it was last opened
const PRESS_LIFETIME_MS = 2 * 60 * 1000;
const RESTORE = { name: "restore", value: "true" };
const CLEAR = { name: "clear", value: "true" };

const form = () => document.querySelector("form[data-draft]");
const box = () => form().elements.find;
const personOf = (page) => page.getElementById("dock")?.dataset.person;
const person = personOf(document);
const draftName = `${PREFIX}${location.pathname} ${person}`;

let steps = []; // each is the name and value that it adds to the form
let unshown; // a kept draft that is not on the screen yet
let changedElsewhere = false; // in another tab
let working = false;

const isScan = (step) => step.name === "find";
const isBooking = (step) => step.name === "book";
// A late press books nothing, since the person may have given up. The server only says what became of it.
const isLate = (step) => isBooking(step) && (step.kept || Date.now() - step.at > PRESS_LIFETIME_MS);
const emptyDraft = (scans = []) => ({ fields: "do=draft", text: "", steps: [CLEAR, ...scans], at: Date.now() });
const fields = () => new URLSearchParams([...new FormData(form())].filter(([name]) => name !== "find")).toString();

function kept(name) {
  try {
    const draft = JSON.parse(localStorage.getItem(name));
    if (Date.now() - draft.at < LIFETIME_MS) return draft;
  } catch {
    // What cannot be read is no draft.
  }
  localStorage.removeItem(name);
  return undefined;
}

function keep() {
  showWaiting(steps.filter(isScan).length);
  if (changedElsewhere) return;
  const begun = unshown || steps.length > 0 || form().querySelector("ol, [name=unknown]") ||
    [...form().querySelectorAll("[type=text], [type=search]")].some((input) => input.value);
  const draft = { fields: unshown?.fields ?? fields(), text: box().value, steps, at: Date.now() };
  try {
    if (begun) localStorage.setItem(draftName, JSON.stringify(draft));
    else localStorage.removeItem(draftName);
  } catch {
    show("stop", say("script.draft_not_kept"));
  }
}

// Where another tab has booked or emptied the draft, what is left of it here is emptied too.
function takeUp(draft = emptyDraft()) {
  changedElsewhere = false;
  unshown = draft;
  steps = draft.steps.map((step) => ({ ...step, kept: true }));
  box().value = draft.text;
}

function add(step) {
  if (changedElsewhere && !working) {
    takeUp(kept(draftName));
    if (!isScan(step)) return work(); // the press was about lines that have changed
  }
  steps.push(step);
  // Lines go by their place, so nothing may be pressed or typed until this one is answered.
  if (!isScan(step)) form().inert = true;
  keep();
  return work();
}

function requestOf(sent, step, again) {
  const body = new URLSearchParams(sent);
  body.set(step.name, step.value);
  if (step.text) body.set("find", step.text);
  if (isLate(step)) body.set("late", "true");
  const request = { method: "POST", body, headers: IN_PLACE };
  return isBooking(step) && (again || step.kept) ? resent(request) : request;
}

async function send(sent, step) {
  const response = await sendUntilAnswered(location.pathname, (again) => requestOf(sent, step, again));
  const page = await pageOf(response);
  await quiet();
  return { response, page };
}

function draw(page, step) {
  const { name, selectionStart, selectionEnd } = document.activeElement;
  const text = box().value;
  document.getElementById("content").replaceWith(page.getElementById("content"));
  box().value = text;
  form().inert = steps.some((waiting) => !isScan(waiting));
  const before = isScan(step) && name ? form().elements[name] : undefined;
  const asking = isScan(step) ? undefined : form().querySelector("[aria-invalid], [name=dates_checked], [data-next]");
  const focused = before instanceof Element ? before : asking ?? box();
  focused.focus({ preventScroll: isScan(step) });
  if (focused === before && selectionStart != null) focused.setSelectionRange(selectionStart, selectionEnd);
  document.dispatchEvent(new Event("page:drawn"));
}

// tell gives the step its answer, and returns whether all went well.
function tell(step) {
  const refusal = document.querySelector("#content > [data-code]");
  const said = form().querySelector("[data-answer]");
  if (refusal && isScan(step)) {
    refusal.remove();
    if (said) sound("stop"); // the form lists it
    else answer("stop", refusal.textContent);
  } else if (refusal) {
    sound("stop");
    if (!form().querySelector("[aria-invalid]")) refusal.scrollIntoView({ block: "nearest" });
  } else if (said?.dataset.answer === "good") {
    answer("good", said.textContent);
  } else if (said) {
    sound("stop");
  }
  if (said?.dataset.answer === "stop") said.scrollIntoView({ block: "nearest" });
  return !refusal && said?.dataset.answer !== "stop";
}

// The next step will replace the page before it can be read, so what it warns of moves to where it stays.
function carryWarnings(step, wentWell) {
  const warnings = [...document.querySelectorAll("#content [role=alert]")].map((alert) => alert.textContent);
  if (form().querySelector("[name=choose]")) warnings.push(say("script.not_chosen", { text: step.text || step.value }));
  warnings.reverse().forEach((words) => show("stop", words));
  if (warnings.length > 0 && wentWell) sound("stop"); // a failure has had its sound
}

// Nothing is booked behind a scan that failed: the person must look, and press again.
function dropPresses() {
  steps = steps.filter(isScan);
  keep();
}

// leave goes to the page that a booking leads to, or to the password form.
function leave(address) {
  if (new URL(address, location).pathname !== "/sign-in") {
    const scans = steps.filter(isScan); // they begin the next draft
    if (scans.length > 0) localStorage.setItem(draftName, JSON.stringify(emptyDraft(scans)));
    else localStorage.removeItem(draftName);
  }
  changedElsewhere = true; // so that nothing more is kept
  location.assign(address);
}

// takeStep resolves to false when the page is being left.
async function takeStep() {
  const step = steps[0] ?? RESTORE;
  const sent = unshown?.fields ?? fields();
  const { response, page } = await send(sent, step);
  if (response.headers.has("HX-Redirect")) {
    leave(response.headers.get("HX-Redirect"));
    return false;
  }
  if ((personOf(page) ?? person) !== person) {
    location.reload();
    return false;
  }
  // A scan stores nothing on the server, so it goes again if a line was edited meanwhile.
  if (!unshown && isScan(step) && sent !== fields()) return true;
  const drawn = page.querySelector("form[data-draft]");
  if (!drawn) {
    answer("stop", page.querySelector(".dialog [role=alert]")?.textContent ?? say("script.scan_failed"));
    if (unshown) return false; // it stays kept, for the next try
  }
  if (step !== RESTORE) steps.shift();
  unshown = undefined;
  if (drawn) {
    draw(page, step);
    history.replaceState(null, "", response.url);
  }
  if (response.redirected) {
    clearAnswers();
    scrollTo(0, 0);
  }
  const wentWell = drawn && tell(step);
  if (!wentWell) dropPresses();
  if (drawn && steps.length > 0) carryWarnings(step, wentWell);
  form().inert = steps.some((waiting) => !isScan(waiting));
  keep();
  return true;
}

async function work() {
  if (working) return;
  working = true;
  document.body.ariaBusy = "true";
  if (unshown) form().inert = true;
  try {
    while ((unshown || steps.length > 0) && (await takeStep()));
  } finally {
    working = false;
    document.body.ariaBusy = null;
  }
}

function press(event) {
  if (event.target !== form()) return;
  event.preventDefault();
  const { name, value } = event.submitter ?? {};
  const text = box().value.trim();
  if (name && name !== "book") return add({ name, value });
  box().value = "";
  if (name) return add({ name, value, text, at: Date.now() });
  if (text) return add({ name: "find", value: text });
  return box().focus();
}

// Enter presses a form's first button, which is not the one that these fields are for.
function pressOwnButton(event) {
  if (event.key !== "Enter" || event.defaultPrevented || event.isComposing || !event.target.matches("input")) return;
  const button = event.target.closest("[data-own-button]")?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.click();
}

// A delivery's cost is that of the pack which its line counts.
function relabelCost({ target }) {
  if (!target.matches("li [name$='.pack']")) return;
  const label = target.closest("li").querySelector("[name$='.unit_cost']")?.previousElementSibling;
  if (label) label.textContent = say("script.cost_per", { name: target.selectedOptions[0].text });
}

function catchUp() {
  if (!changedElsewhere || working) return;
  takeUp(kept(draftName));
  work();
}

function start() {
  onScan("draft", ({ text }) => add({ name: "find", value: text }));
  document.addEventListener("submit", press);
  document.addEventListener("keydown", pressOwnButton);
  document.addEventListener("input", ({ target }) => target.form === form() && keep());
  document.addEventListener("change", relabelCost);
  addEventListener("storage", ({ key, newValue }) => {
    if (key === PERSON && newValue !== person) location.reload();
    changedElsewhere ||= key === draftName && !working;
  });
  addEventListener("focus", catchUp);
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  const draft = kept(draftName);
  if (!draft) return;
  takeUp(draft);
  work();
}

// Reading a draft drops it if it is too old, whoever's it is.
Object.keys(localStorage).filter((name) => name.startsWith(PREFIX)).forEach(kept);
if (form()) start();
localStorage.setItem(PERSON, person);
