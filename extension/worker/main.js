// The service worker. Chrome may stop it at any time, and starts it again for any event listened to here.

import { listenForHandOvers } from "./handover.js";
import { currentStatus, stayConnected } from "./link.js";

/** @type {Set<chrome.runtime.Port>} */
const panels = new Set();

chrome.runtime.onConnect.addListener((panel) => {
  panels.add(panel);
  listenForHandOvers(panel);
  panel.onDisconnect.addListener(() => panels.delete(panel));
  if (currentStatus()) panel.postMessage(currentStatus());
});
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create("wake", { periodInMinutes: 0.5 });
chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });

stayConnected((status) => {
  for (const panel of panels) panel.postMessage(status);
});
