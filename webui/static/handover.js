// Tabs that the user hands over with the side panel's own buttons.

import { inPanel } from "./api.js";
import { toast } from "./dom.js";
import { t } from "./language.js";

/**
 * `tab` is an id that the server can use once, within ten minutes.
 * @typedef {{ purpose: string, tab?: string, title?: string, url?: string, selection?: string, problem?: string }} HandOver
 */

const panel = inPanel ? location.ancestorOrigins[0] : "";
/** @type {Map<string, (handOver: HandOver) => unknown>} */
const takers = new Map();
let ready = false;

/**
 * Shows the side panel's button for a purpose, and takes the tab whenever it is pressed.
 * @param {"page" | "screenshot" | "full-screenshot" | "task"} purpose
 * @param {(handOver: HandOver) => unknown} take
 */
export function onHandOver(purpose, take) {
  takers.set(purpose, take);
  if (ready) offerHandOvers();
}

/** Tells the side panel that the page is signed in and drawn. */
export function offerHandOvers() {
  ready = true;
  if (panel.startsWith("chrome-extension://")) parent.postMessage({ purposes: [...takers.keys()] }, panel);
}

/** @param {string} problem */
function explain(problem) {
  if (problem === "parley") return t("This tab is Parley itself. Go to the page that you want to ask about.");
  if (problem === "in-use") return t("Parley is already working in this tab.");
  return t("Chrome lets Parley use only web pages, whose address starts with http or https.");
}

addEventListener("message", ({ source, origin, data }) => {
  if (!inPanel || source !== parent || origin !== panel || !data.handOver) return;
  /** @type {HandOver} */
  const handOver = data.handOver;
  if (handOver.problem && !handOver.selection) toast(explain(handOver.problem));
  else takers.get(handOver.purpose)?.(handOver);
});
