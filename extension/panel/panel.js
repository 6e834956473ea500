// Frames the web UI while the worker is connected to the server, and otherwise says what to do.

/** @typedef {import("../worker/link.js").Status} Status */

const RECONNECT_MS = 250;

/** @type {{ frame: HTMLIFrameElement, origin: string, token: string, run: string } | undefined} */
let shown;
/** @type {chrome.runtime.Port} */
let worker;
/** @type {import("../worker/handover.js").HandOver | undefined} One that came before the web UI was ready for it. */
let early;

const bar = /** @type {HTMLElement} */ (document.getElementById("tab-bar"));
const windowId = chrome.windows.getCurrent().then(({ id }) => id);

/** @param {string} [purpose] */
const tellWorker = async (purpose) => worker.postMessage({ purpose, windowId: await windowId });

/**
 * Whatever answers at the address once the server has gone is not to be trusted, so the frame goes with it.
 * @param {Status} status
 */
function show(status) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== status.state;
  if (status.state === "connected" && status.run === shown?.run) return;
  shown?.frame.remove();
  shown = undefined;
  bar.hidden = true;
  if (status.state !== "connected") return;
  const frame = Object.assign(document.createElement("iframe"), { title: "Parley", allow: "clipboard-write", src: `${status.origin}/` });
  shown = { ...status, frame };
  bar.before(frame);
}

addEventListener("message", ({ source, origin, data }) => {
  if (!shown || source !== shown.frame.contentWindow || origin !== shown.origin) return;
  if (data === "parley-token?") shown.frame.contentWindow?.postMessage({ token: shown.token }, shown.origin);
  if (!Array.isArray(data.purposes)) return;
  for (const button of bar.querySelectorAll("button")) button.hidden = !data.purposes.includes(button.dataset.purpose);
  bar.hidden = false;
  if (early) pass(early);
});

/** @param {import("../worker/handover.js").HandOver} handOver */
function pass(handOver) {
  early = bar.hidden ? handOver : undefined;
  if (early || !shown) return;
  shown.frame.focus();
  shown.frame.contentWindow?.postMessage({ handOver }, shown.origin);
}

// These buttons are here and not in the frame, so that the server cannot press them.
for (const button of bar.querySelectorAll("button")) button.addEventListener("click", () => tellWorker(button.dataset.purpose));

/** Connecting also wakes a worker that has been stopped. */
function listen() {
  worker = chrome.runtime.connect();
  worker.onMessage.addListener((message) => (message.handOver ? pass(message.handOver) : show(message)));
  tellWorker();
  worker.onDisconnect.addListener(() => setTimeout(listen, RECONNECT_MS));
}

document.documentElement.lang = chrome.i18n.getMessage("language");
for (const element of document.querySelectorAll("[data-text]"))
  element.textContent = chrome.i18n.getMessage(element.getAttribute("data-text") ?? "");
for (const [key, attribute] of Object.entries({ "data-label": "aria-label", "data-hint": "title" }))
  for (const element of document.querySelectorAll(`[${key}]`))
    element.setAttribute(attribute, chrome.i18n.getMessage(element.getAttribute(key) ?? ""));

document.getElementById("reload")?.addEventListener("click", () => chrome.runtime.reload());
listen();
