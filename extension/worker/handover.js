// How one of the user's own tabs comes to be lent to Parley: by a button in the side panel, the
// shortcut or the context menu. Nothing that the server sends leads here.

import { currentStatus } from "./link.js";
import * as owned from "./owned.js";

/**
 * What a side panel passes on to the web UI. `tab` is for the server to claim. With a `problem` there is none.
 * `selection` is Chrome's own copy of the selected text, which it gives with the context menu.
 * @typedef {{ purpose: string, tab?: string, title?: string, url?: string, selection?: string, problem?: string }} HandOver
 */

/** Long enough to word a task. */
const CLAIM_PATIENCE_MS = 10 * 60_000;
/** Long enough for a side panel to open. */
const PANEL_PATIENCE_MS = 60_000;

/** @type {Map<number, chrome.runtime.Port>} Each window's side panel. */
const panels = new Map();
/** @type {Map<number, { handOver: HandOver, until: number }>} What waits for a window's side panel. */
const waiting = new Map();

/**
 * @param {number | undefined} tabId
 * @returns {Promise<Omit<HandOver, "purpose">>}
 */
async function lend(tabId) {
  await owned.loaded;
  const target = (await chrome.debugger.getTargets()).find((candidate) => tabId !== undefined && candidate.tabId === tabId);
  if (tabId === undefined || !target || !/^https?:\/\//.test(target.url)) return { problem: "not-web" };
  const { origin, hostname, port } = new URL(target.url);
  const status = currentStatus();
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
  if (local && status?.state === "connected" && port === new URL(status.origin).port) return { problem: "parley" };
  const known = owned.find("tabId", tabId);
  if (known && (!known.loan || known.sessionId)) return { problem: "in-use" };
  if (known) await owned.remove(known);
  await owned.add({ targetId: target.id, tabId, loan: { origin, until: Date.now() + CLAIM_PATIENCE_MS } });
  return { tab: target.id, title: target.title, url: target.url };
}

/**
 * @param {number} windowId
 * @param {number | undefined} tabId
 * @param {string} purpose
 * @param {string} [selection]
 */
async function handOver(windowId, tabId, purpose, selection) {
  const handOver = { purpose, selection, ...(await lend(tabId)) };
  const panel = panels.get(windowId);
  if (panel) panel.postMessage({ handOver });
  else waiting.set(windowId, { handOver, until: Date.now() + PANEL_PATIENCE_MS });
}

/**
 * A panel first names its window, and then the purpose of each button pressed.
 * @param {chrome.runtime.Port} panel
 */
export function listenForHandOvers(panel) {
  panel.onMessage.addListener(async (/** @type {{ windowId: number, purpose?: string }} */ { windowId, purpose }) => {
    panels.set(windowId, panel);
    const held = waiting.get(windowId);
    waiting.delete(windowId);
    if (purpose) await handOver(windowId, (await chrome.tabs.query({ windowId, active: true }))[0]?.id, purpose);
    else if (held && Date.now() < held.until) panel.postMessage({ handOver: held.handOver });
  });
  panel.onDisconnect.addListener(() => {
    for (const [windowId, other] of panels) if (other === panel) panels.delete(windowId);
  });
}

/**
 * @param {chrome.tabs.Tab | undefined} tab
 * @param {string} [selection]
 */
function askAbout(tab, selection) {
  if (!tab || tab.windowId < 0) return;
  // Before anything is awaited, or Chrome forgets the gesture. It refuses in a window that can have no panel.
  chrome.sidePanel.open({ windowId: tab.windowId }).catch(() => {});
  handOver(tab.windowId, tab.id, "page", selection);
}

chrome.commands.onCommand.addListener((_, tab) => askAbout(tab));
chrome.contextMenus.onClicked.addListener(({ selectionText }, tab) => askAbout(tab, selectionText));
chrome.runtime.onInstalled.addListener(async () => {
  await chrome.contextMenus.removeAll();
  const documentUrlPatterns = ["http://*/*", "https://*/*"];
  chrome.contextMenus.create({ id: "selection", contexts: ["selection"], title: chrome.i18n.getMessage("askSelection") });
  chrome.contextMenus.create({ id: "page", contexts: ["page"], title: chrome.i18n.getMessage("askPageMenu"), documentUrlPatterns });
});
