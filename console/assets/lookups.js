// Scans that book nothing: into a search, into a form's lot field, or on a screen that has no use for one.
import { IN_PLACE, pageOf, sendUntilAnswered } from "./network.js";
import { looksLikePack, onScan } from "./scanner.js";
import { answer, show, sound } from "./signals.js";

const OPENED_BY_SCAN = "fefo opened by scan";

let turn = Promise.resolve();
const inTurn = (take) => (scan) => (turn = turn.then(() => take(scan)).catch(reportError));

// describe says what the server reads in a pack's barcode, and resolves to whether it could.
async function describe(text) {
  const address = `/scan?${new URLSearchParams({ text })}`;
  const response = await sendUntilAnswered(address, () => ({ headers: IN_PLACE }));
  if (response.headers.has("HX-Redirect")) {
    location.reload(); // the sign-in has ended
    return false;
  }
  const words = (await pageOf(response)).querySelector("[data-answer], .dialog [role=alert]");
  answer(response.ok ? "good" : "stop", words?.textContent ?? say("script.scan_failed"));
  return response.ok;
}

onScan("search", ({ text, box, typed }) => {
  box.value = text;
  box.form.requestSubmit();
  box.select(); // so that the next scan replaces it
  if (typed) return;
  if (looksLikePack(text)) inTurn(describe)(text);
  else sound("good");
});

// The answer to this kind is the next page.
onScan("open", ({ text, box }) => {
  box.value = text;
  box.select();
  sessionStorage.setItem(OPENED_BY_SCAN, "true");
  box.form.requestSubmit();
});

if (sessionStorage.getItem(OPENED_BY_SCAN)) {
  sessionStorage.removeItem(OPENED_BY_SCAN);
  sound(document.querySelector("[data-code], main .empty") ? "stop" : "good");
  document.querySelector("[data-scan=open]")?.select();
}

const fillLot = inTurn(async ({ text, box }) => {
  if (!looksLikePack(text)) sound("good");
  else if (!(await describe(text))) return;
  box = box.isConnected ? box : document.querySelector("[data-scan=lot]");
  if (!box) return;
  if (looksLikePack(box.value)) show("stop", say("script.scan_replaced"));
  box.closest("details")?.setAttribute("open", "");
  box.value = text;
  box.focus();
  box.select();
});

onScan("lot", (scan) => {
  if (!scan.typed || looksLikePack(scan.text)) return fillLot(scan);
  scan.box.value = scan.text;
  scan.box.form.requestSubmit();
});

onScan("nowhere", ({ text }) => {
  const link = document.createElement("a");
  link.href = `/stock?${new URLSearchParams({ q: text })}`;
  link.textContent = say("script.look_up");
  answer("stop", say("script.scan_nowhere"), " ", link);
});
