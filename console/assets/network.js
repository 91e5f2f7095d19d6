// Requests that survive a gap in the Wi-Fi.
import { showOffline } from "./signals.js";

const ATTEMPT_MS = 6000;
const LONGEST_ATTEMPT_MS = 60000;
const RETRY_MS = 1000;

// attempt resolves to a whole answer, or to nothing when the network or the server is away.
export async function attempt(address, request, patience = ATTEMPT_MS) {
  try {
    const response = await fetch(address, { ...request, signal: AbortSignal.timeout(patience) });
    await response.clone().arrayBuffer();
    return response.status > 500 || response.status === 429 ? null : response;
  } catch {
    return null;
  }
}

const sayOffline = () => showOffline(say("script.offline_scans"));

// A form carries its idempotency key, so the server acts once however often it arrives.
// requestOf makes each attempt's request, and is told whether one went before.
export async function sendUntilAnswered(address, requestOf, onSilence = sayOffline) {
  for (let tries = 1; ; tries++) {
    const request = requestOf(tries > 1);
    const response = await attempt(address, request, Math.min(tries * ATTEMPT_MS, LONGEST_ATTEMPT_MS));
    if (response) {
      showOffline();
      return response;
    }
    onSilence();
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

// With this header the server names another page in HX-Redirect, where it would otherwise send it.
export const IN_PLACE = { "HX-Request": "true" };

// resent marks a booking that may have arrived before, of which the server must not say that nothing was booked.
export const resent = (request) => ({ ...request, headers: { ...request.headers, "Fefo-Resent": "true" } });

export const pageOf = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
