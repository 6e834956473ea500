// Frames the web UI while the worker is connected to the server, and otherwise says what to do.

/** @typedef {import("../worker/link.js").Status} Status */

const RECONNECT_MS = 250;

/** @type {{ frame: HTMLIFrameElement, origin: string, token: string, run: string } | undefined} */
let shown;

/**
 * Whatever answers at the address once the server has gone is not to be trusted, so the frame goes with it.
 * @param {Status} status
 */
function show(status) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== status.state;
  if (status.state === "connected" && status.run === shown?.run) return;
  shown?.frame.remove();
  shown = undefined;
  if (status.state !== "connected") return;
  const frame = Object.assign(document.createElement("iframe"), { title: "Parley", allow: "clipboard-write", src: `${status.origin}/` });
  shown = { ...status, frame };
  document.body.append(frame);
}

addEventListener("message", ({ source, origin, data }) => {
  if (shown && source === shown.frame.contentWindow && origin === shown.origin && data === "parley-token?")
    shown.frame.contentWindow?.postMessage({ token: shown.token }, shown.origin);
});

/** Connecting also wakes a worker that has been stopped. */
function listen() {
  const worker = chrome.runtime.connect();
  worker.onMessage.addListener(show);
  worker.onDisconnect.addListener(() => setTimeout(listen, RECONNECT_MS));
}

document.documentElement.lang = chrome.i18n.getMessage("language");
for (const element of document.querySelectorAll("[data-text]"))
  element.textContent = chrome.i18n.getMessage(element.getAttribute("data-text") ?? "");

document.getElementById("reload")?.addEventListener("click", () => chrome.runtime.reload());
listen();
