// Stays connected to whichever server holds the data folder.

import { readPairing, shakeHands } from "./handshake.js";
import { loaded } from "./owned.js";
import { answer, keepOnly, onEvent } from "./relay.js";

/**
 * What the side panel is told. `run` differs for each run of the server.
 * @typedef {{ state: "absent" | "taken" | "outdated" } | { state: "connected", origin: string, token: string, run: string }} Status
 */

const POLL_MS = 1000;
/** Chrome delays the WebSockets of a worker that has had many fail, so a dead address is tried less and less often. */
const LONGEST_RETRY_MS = 30_000;
/** Chrome stops a worker after 30 s of silence. */
const HEARTBEAT_MS = 20_000;
const MAX_BACKLOG = 1000;

/** @type {Status | undefined} Unknown until the first try has ended. */
let status;
/** @type {(status: Status) => void} */
let announce = () => {};
/** @type {WebSocket | undefined} */
let trusted;
/** @type {object[]} Events that came before the connection, such as the one that woke this worker. */
let backlog = [];

onEvent((event) => {
  if (trusted) trusted.send(JSON.stringify(event));
  else backlog = [...backlog.slice(-MAX_BACKLOG), event];
});

export const currentStatus = () => status;

/** @param {Status} next */
function setStatus(next) {
  status = next;
  announce(next);
}

/**
 * Serves one connection until it closes. It throws if there was none to serve.
 * @param {import("./handshake.js").Pairing} pairing
 */
async function serve(pairing) {
  const socket = new WebSocket(`ws://${pairing.address}/extension`);
  const closed = new Promise((resolve) => socket.addEventListener("close", resolve));
  const heartbeat = setInterval(() => socket.send("{}"), HEARTBEAT_MS);
  try {
    const { version, token, run, sessions } = await shakeHands(socket, pairing);
    if (version === chrome.runtime.getManifest().version) {
      const reconciled = keepOnly(sessions);
      socket.onmessage = async ({ data }) => {
        await reconciled;
        socket.send(JSON.stringify(await answer(JSON.parse(data))));
      };
      trusted = socket;
      for (const event of backlog.splice(0)) socket.send(JSON.stringify(event));
      // A command that works alone has no web UI, and so gives no token.
      setStatus(token ? { state: "connected", origin: `http://${pairing.address}`, token, run } : { state: "absent" });
    } else setStatus({ state: "outdated" });
    await closed;
  } finally {
    trusted = undefined;
    clearInterval(heartbeat);
    socket.close();
  }
}

/**
 * Runs for as long as the worker does.
 * @param {(status: Status) => void} onStatus
 */
export async function stayConnected(onStatus) {
  announce = onStatus;
  await loaded;
  for (let tried = "", pause = 0, retryAt = 0; ; ) {
    const pairing = await readPairing();
    if (pairing?.secret !== tried) [tried, pause, retryAt] = [pairing?.secret ?? "", 0, 0];
    if (Date.now() >= retryAt) {
      let taken = false;
      try {
        if (pairing) await serve(pairing);
        pause = 0;
      } catch (error) {
        taken = error instanceof Error && error.message === "taken";
        pause = Math.min(2 * pause + POLL_MS, LONGEST_RETRY_MS);
      }
      retryAt = Date.now() + pause;
      setStatus({ state: taken ? "taken" : "absent" });
      // With no server, Chrome's debugging bar has no reason to stay.
      await keepOnly([]);
    }
    // Calling any extension API keeps the worker alive.
    await Promise.all([chrome.runtime.getPlatformInfo(), new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
  }
}
