// Tells a scanner from a person. Both type, but a scanner types fast and ends with Enter, wherever the focus is.

const GAP_MS = 100; // the longest between two keys of a scan
const STALL_MS = 500; // a pause that only a person makes
const SEPARATOR = "\x1d";
const PACK = /^(\][A-Za-z]\d|\(0[0-3]\)|https?:\/\/.*\/01\/|\x1d?0[1-3]\d{14}|\d{8}$|\d{12,14}$|[1-9]\d{19}$)/i;

// looksLikePack only says where a scan should go. The server reads it.
export const looksLikePack = (text) => PACK.test(text);

let burst; // the keys that came fast, and what their field held before them
let lastKeyAt = -Infinity;

// quiet resolves between scans, when the screen can be replaced without cutting one in two.
export async function quiet() {
  while (burst && performance.now() - lastKeyAt < GAP_MS) await new Promise((resume) => setTimeout(resume, 20));
}

const takesWords = (field) => field.matches("textarea, [type=text], [type=search], [type=password]");
const takesKeys = (field) => field.matches("textarea, input:not([type=checkbox], [type=radio], [type=file])");

// A scan goes to the box in a part of the screen that was opened, or else to the focused one, or the first.
export const scanBox = () =>
  document.querySelector("details[open] [data-scan]") ??
  document.querySelector("[data-scan]:focus") ??
  document.querySelector("[data-scan]");

// deliver hands a scan, or a line typed into a scan box, to whoever listens for that kind of box.
export function deliver(text, { box = scanBox(), typed = false } = {}) {
  document.dispatchEvent(new CustomEvent(`scan:${box?.dataset.scan ?? "nowhere"}`, { detail: { text, box, typed } }));
}

export const onScan = (kind, take) => document.addEventListener(`scan:${kind}`, ({ detail }) => take(detail));

const contentsOf = (field) => ({ field, value: field.value, start: field.selectionStart, end: field.selectionEnd });

function noteKey(event, character) {
  const field = event.target;
  const pause = event.timeStamp - lastKeyAt;
  if (!burst || pause > GAP_MS || event.repeat) {
    burst = { text: "", pause, beganIn: field, ...contentsOf(field) };
  } else if (field.name !== burst.field.name) {
    Object.assign(burst, contentsOf(field)); // the page has moved the focus under the scan
  } else if (!takesKeys(field) && !field.matches("select")) {
    event.preventDefault(); // or a space would press a button
  }
  burst.text += character;
  lastKeyAt = event.timeStamp;
}

function isScan({ text, pause, beganIn }, field) {
  if (field.matches("[data-scan]")) {
    // The focus moved under it, so the box has only its end. Keys that another field still holds are that field's.
    if (beganIn.name !== field.name && !(beganIn.isConnected && takesKeys(beganIn))) return true;
    // A scanner that hiccups must not have the end of its code taken for a whole one.
    return looksLikePack(text) && (text === field.value || pause > STALL_MS || !looksLikePack(field.value));
  }
  // A delivery note's number or a shelf's label may be scanned into its own field.
  if (takesWords(field)) return looksLikePack(text) && scanBox() !== null;
  // No quantity has a letter or a dash, so even a shelf's short label can be told from one.
  if (field.matches("[inputmode=decimal]") && scanBox() && /^(?=.+[^\d.,]|\p{L}).{2,}/u.test(text)) return true;
  return takesKeys(field) ? looksLikePack(text) || /^(?=.*[^\d.,/-]).{8,}/.test(text) : text.length >= 3;
}

// takeBack undoes what a scan typed into a field.
function takeBack(scan, field) {
  if (!field.matches("input, select, textarea") || field.name !== scan.field.name || field.type === "file") return;
  field.value = scan.value;
  if (scan.start != null) field.setSelectionRange(scan.start, scan.end);
}

function endLine(event) {
  const field = event.target;
  const scan = event.timeStamp - lastKeyAt <= GAP_MS ? burst : undefined;
  burst = undefined;
  if (scan && isScan(scan, field)) {
    event.preventDefault();
    takeBack(scan, field);
    deliver(scan.text);
  } else if (scan && looksLikePack(scan.text) && field.matches("input[type=text]:not([data-scan])")) {
    event.preventDefault(); // the barcode may be meant for this field, but its Enter must not book the form
  } else if (event.key === "Enter" && field.matches("[data-scan]") && field.value.trim()) {
    event.preventDefault();
    const text = field.value;
    field.value = "";
    deliver(text, { box: field, typed: true });
  }
}

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.isComposing || !event.key) return;
  if (event.key === "Enter" || event.key === "Tab") {
    endLine(event);
  } else if (event.ctrlKey && !event.altKey && event.key === "]") {
    // This is how a scanner types the GS1 separator, which an input would drop.
    event.preventDefault();
    noteKey(event, SEPARATOR);
    if (field.selectionStart != null) field.setRangeText(SEPARATOR, field.selectionStart, field.selectionEnd, "end");
  } else if (event.key.length === 1 && !event.metaKey && (event.altKey || !event.ctrlKey)) {
    noteKey(event, event.key);
  }
}, true);
