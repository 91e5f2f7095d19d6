// Scans with the device's camera. The decoder is fetched when the camera is first turned on.
import { deliver, scanBox } from "./scanner.js";
import { answer } from "./signals.js";

const FRAME_MS = 80;
// A pack counts once, however long it is held there and however many symbols it has. The next follows an empty view.
const EMPTY_VIEW_MS = 800;
const EMPTY_FRAMES = 3;

const button = document.getElementById("camera-button");
const view = document.getElementById("camera");
const video = view?.querySelector("video");

let decoder;
let stream;

// Only the part that the screen shows is read, so that no pack beside it is counted.
function decode(context) {
  const width = video.videoWidth;
  const height = Math.min(video.videoHeight, Math.round(width * video.clientHeight / video.clientWidth));
  Object.assign(context.canvas, { width, height });
  context.drawImage(video, 0, (height - video.videoHeight) / 2);
  const picture = context.getImageData(0, 0, width, height);
  const { port1, port2 } = new MessageChannel();
  decoder ??= new Worker(new URL("decoder.js", import.meta.url));
  return new Promise((resolve, reject) => {
    decoder.onerror = reject;
    port1.onmessage = ({ data }) => {
      port1.close();
      (data.error ? reject : resolve)(data.text);
    };
    decoder.postMessage(picture, [port2, picture.data.buffer]);
  });
}

async function watch(watched) {
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  let seenAt = -Infinity;
  let emptyFrames = Infinity;
  while (stream === watched) {
    const text = video.videoWidth > 0 ? await decode(context) : "";
    if (text && stream === watched) {
      if (emptyFrames >= EMPTY_FRAMES && performance.now() - seenAt > EMPTY_VIEW_MS) take(text);
      seenAt = performance.now();
    }
    emptyFrames = text ? 0 : emptyFrames + 1;
    await new Promise((resume) => setTimeout(resume, FRAME_MS));
  }
}

function take(text) {
  const box = scanBox();
  if (!box?.matches("[data-scan=draft], [data-scan=send]")) turnOff(); // the others take one scan
  deliver(text, { box });
}

function turnOff() {
  stream?.getTracks().forEach((track) => track.stop());
  stream = undefined;
  video.srcObject = null;
  view.hidden = true;
  button.ariaPressed = "false";
}

async function turnOn() {
  if (!isSecureContext) return answer("stop", say("script.camera_needs_https"));
  button.disabled = true;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: 1280 } });
  } catch (error) {
    const refused = error.name === "NotAllowedError";
    return answer("stop", refused ? say("script.camera_refused") : say("script.camera_missing"));
  } finally {
    button.disabled = false;
  }
  video.srcObject = stream;
  view.hidden = false;
  button.ariaPressed = "true";
  return watch(stream).catch(() => {
    turnOff();
    decoder?.terminate();
    decoder = undefined;
    answer("stop", say("script.camera_failed"));
  });
}

if (button) {
  button.hidden = false;
  button.addEventListener("click", () => (stream ? turnOff() : turnOn()));
  document.addEventListener("visibilitychange", () => document.hidden && turnOff());
}
