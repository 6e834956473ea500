// What Go can ask of a frame. It runs in an isolated world, senses, and decides nothing.

import { aim, aimThrough, atEnd, scroll } from "./aim.js";
import { hearListeners } from "./clickable.js";
import { closedRoots, whileStill } from "./dom.js";
import { boxNamed, choose, focus, focusedRef, inspect, pick, upload } from "./fill.js";
import { frameIds, outline, suspects } from "./outline.js";
import { extract } from "./records.js";
import { unveil, veil, wall } from "./walls.js";

/** @param {number} firstFreeRef */
function look(firstFreeRef) {
  hearListeners(); // document.open() removes them.
  return whileStill(() => ({
    ...outline(firstFreeRef),
    title: document.title,
    url: location.href,
    wall: wall(),
    suspects: suspects.length,
    focus: focusedRef(),
  }));
}

hearListeners();
Object.assign(globalThis, {
  pilot: {
    ...{ aim, aimThrough, atEnd, boxNamed, choose, extract, focus, inspect, look, pick, scroll, unveil, upload, veil },
    nextSuspect: () => suspects.shift(),
    noteRoot: (/** @type {ShadowRoot} */ root) => closedRoots.set(root.host, root),
    noteFrame: (/** @type {Element} */ owner, /** @type {string} */ id) => frameIds.set(owner, id),
    contacted: () => performance.getEntriesByType("resource").map(({ name }) => name),
    // A frame out of sight is never painted.
    painted: () => new Promise((resolve) => [requestAnimationFrame(() => requestAnimationFrame(resolve)), setTimeout(resolve, 500)]),
  },
});
