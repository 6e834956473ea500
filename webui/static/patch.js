// Applying the server's HTML, without losing the reader's place or focus.

import { byId } from "./dom.js";
import { locales, t } from "./language.js";

/** @typedef {{ op: "replace" | "append" | "blocks", id: string, html: string, keep?: number }} Patch */

const NEAR_END = 80;

/** @param {string} html Rendered by the server, which has sanitised whatever a model wrote. */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const time of template.content.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const today = date.toDateString() === new Date().toDateString();
    time.textContent = date.toLocaleString(locales, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
  }
  // What may scroll sideways must be reachable by keyboard.
  for (const wide of template.content.querySelectorAll('pre, table:not(.matrix), math[display="block"]'))
    wide.setAttribute("tabindex", "0");
  for (const box of template.content.querySelectorAll("input:disabled:not([name])")) box.ariaLabel = t("Task");
  // The markdown renderer knows only English.
  for (const image of template.content.querySelectorAll(".md-image"))
    image.lastChild?.replaceWith((image.lastChild.textContent ?? "").replace(/\(in the site's tab\)$/, t("(in the site's tab)")));
  return template.content;
}

/** @param {Patch} patch */
function apply({ op, id, html, keep = 0 }) {
  const target = document.getElementById(id);
  if (!target) return;
  if (op === "replace") {
    target.replaceWith(parse(html));
    return;
  }
  while (op === "blocks" && target.childElementCount > keep) target.lastElementChild?.remove();
  target.append(parse(html));
}

/** Whether to follow the newest round as it grows. Scrolling by hand ends that. */
let following = true;

export function stopFollowing() {
  following = false;
}

for (const type of ["wheel", "touchmove", "pointerdown", "keydown"])
  byId("scroller").addEventListener(type, stopFollowing, { passive: true });

/** Scrolls to the end, but never past the top of the newest round, which is where reading starts. */
function showNewest() {
  const scroller = byId("scroller");
  const round = [...scroller.querySelectorAll(".round")].at(-1);
  const needsSetup = round && scroller.querySelector("#setup .card");
  if (needsSetup) scroller.scrollTop = scroller.scrollHeight;
  else scroller.scrollTop = round instanceof HTMLElement ? round.offsetTop - 12 : 0;
  // What waits for the user must not be out of sight.
  [...scroller.querySelectorAll(".question")].at(-1)?.scrollIntoView({ block: "nearest" });
}

export function followNewest() {
  following = true;
}

/**
 * Gives the keyboard back to the first of these that is still there. A button such as Stop goes once it is used.
 * @param {...(string | undefined)} ids
 */
function refocus(...ids) {
  ids
    .map((id) => document.getElementById(id ?? ""))
    .find(Boolean)
    ?.focus({ preventScroll: true });
}

/**
 * @param {Patch[]} patches
 * @param {boolean} newRoom
 */
export function applyPatches(patches, newRoom) {
  const scroller = byId("scroller");
  const focused = document.activeElement?.id;
  const focusedMessage = document.activeElement?.closest("article")?.id;
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  const memberScroll = byId("members").scrollLeft;
  const addsRound = patches.some((patch) => patch.id === "entries");
  following ||= newRoom || (addsRound && scrollHeight - scrollTop - clientHeight < NEAR_END);

  const archiveOpen = document.querySelector("#archived[open]");
  const roomScroll = byId("rooms").scrollTop;

  for (const patch of patches) apply(patch);

  if (archiveOpen) document.getElementById("archived")?.toggleAttribute("open", true);
  byId("rooms").scrollTop = roomScroll;
  byId("members").scrollLeft = memberScroll;
  if (document.activeElement === document.body) refocus(focused, focusedMessage);
  if (patches.some((patch) => patch.id === "older")) scroller.scrollTop = scrollTop + scroller.scrollHeight - scrollHeight;
  else if (following) showNewest();
  else if (patches.some((patch) => patch.id === "view")) scroller.scrollTop = scrollTop;
}
