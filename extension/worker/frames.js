// Frames from other sites, which Chrome gives sessions of their own. The server speaks to each
// in messages nested inside its parent's, and chrome.debugger has only flat sessions.

/** @typedef {import("./allowed.js").Params} Params */
/** @typedef {{ method: string, params: Params }} Event */

/** @type {Map<string, string[]>} The sessions that lead to each frame, outermost first and its own last. */
const paths = new Map();

/** @param {string | undefined} frame */
export const pathTo = (frame) => (frame ? (paths.get(frame) ?? [frame]) : []);

/**
 * Makes a frame's message into an event of its tab.
 * @param {string[]} path
 * @param {object} message
 */
export const nest = (path, message) =>
  /** @type {Event} */ (
    path.reduceRight(
      (inner, sessionId) => ({ method: "Target.receivedMessageFromTarget", params: { sessionId, message: JSON.stringify(inner) } }),
      message,
    )
  );

/**
 * Whether a Target.setAutoAttach is the server's own request to follow frames, rather than chromedp's habit.
 * @param {Params} params
 */
export const followsFrames = ({ autoAttach, flatten }) => autoAttach === true && flatten === false;

/**
 * Keeps track of frames, and returns what the server may know of one's coming or going. A worker is let run, and not reported.
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method
 * @param {Params} params
 * @returns {Params | undefined}
 */
export function noteFrame(source, method, { sessionId, targetInfo, waitingForDebugger }) {
  if (method === "Target.detachedFromTarget") return paths.delete(sessionId) ? { sessionId } : undefined;
  if (method !== "Target.attachedToTarget") return;
  if (targetInfo.type === "iframe") {
    paths.set(sessionId, [...pathTo(source.sessionId), sessionId]);
    return { sessionId, targetInfo, waitingForDebugger };
  }
  // It fails if the worker has ended already.
  chrome.debugger.sendCommand({ tabId: source.tabId, sessionId }, "Runtime.runIfWaitingForDebugger").catch(() => {});
}

/** @param {string} session */
export const isFrame = (session) => paths.has(session);
