// What Go can ask of the page. It runs in an isolated world, senses, and keeps no clock.

import { forgetChanged, htmlOf, reportBlocks } from "./blocks.js";
import { aimSend, clearComposer, compareComposer, findComposer, insertText, knownComposer, stopButton } from "./composer.js";
import { anyOf, clickPoint, displayedMatches, hasSize, profile } from "./dom.js";
import { controlsAfterAnswer, pageNotices, signsOf } from "./signs.js";
import { allPrompts, findTurn, scrollTranscript } from "./turn.js";
import { attachFile, attachments, labelledPoint, removeAttachments, showsFile, useChooser } from "./upload.js";

/** @typedef {import("./turn.js").Anchor} Anchor */

const world = /** @type {{ parley?: { retire(): void }, parleyChanged?: (payload: string) => void }} */ (globalThis);

/** Go is told of the first change after each look, and of no more until it has looked again. */
let awaited = false;
const observer = new MutationObserver((records) => {
  forgetChanged(records);
  if (awaited) world.parleyChanged?.("");
  awaited = false;
});

/** @type {WeakMap<Element, number>} */
const containerNumbers = new WeakMap();
let containerCount = 0;

/** @param {Element} element */
function containerNumber(element) {
  if (!containerNumbers.has(element)) containerNumbers.set(element, ++containerCount);
  return containerNumbers.get(element);
}

/**
 * @param {Anchor} anchor
 * @param {boolean} afresh Report every block, not only those that changed.
 */
function look(anchor, afresh) {
  forgetChanged(observer.takeRecords());
  awaited = true;
  const composer = findComposer();
  const turn = findTurn(anchor);
  /** @param {string} name */
  const outsideTurns = (name) => displayedMatches(anyOf(name)).filter((element) => !element.closest(anyOf("row", "reply", "prompt")));
  return {
    url: location.href,
    title: document.title,
    composer: composer && {
      known: composer === knownComposer(),
      textarea: composer instanceof HTMLTextAreaElement,
      holdsTag:
        anchor.tag !== "" && (composer instanceof HTMLTextAreaElement ? composer.value : (composer.textContent ?? "")).includes(anchor.tag),
    },
    stop: stopButton() !== undefined,
    signedOut: outsideTurns("signed_out").length > 0,
    humanCheck: outsideTurns("human_check").some((element) => !composer || hasSize(element)),
    notices: pageNotices(),
    prompts: allPrompts().length,
    attachments: attachments().length,
    uploading: outsideTurns("uploading").length > 0,
    turn: turn && {
      last: turn.last,
      container: turn.parts.map(containerNumber).join(),
      blocks: reportBlocks(turn.parts, afresh),
      ...signsOf(turn),
    },
  };
}

/** @param {Anchor} anchor */
function copyButton(anchor) {
  const turn = findTurn(anchor);
  const buttons = turn && !turn.generic ? controlsAfterAnswer(turn, anyOf("copy")) : [];
  return buttons[0] instanceof HTMLElement ? buttons[0] : undefined;
}

/** @param {import("./dom.js").Profile} site */
export function install(site) {
  Object.assign(profile, site);
  world.parley?.retire();
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const api = {
    look,
    aimSend,
    attachFile,
    clearComposer,
    compareComposer,
    insertText,
    labelledPoint,
    removeAttachments,
    scrollTranscript,
    showsFile,
    useChooser,
    retire: () => observer.disconnect(),
    /** @param {string} name */
    partPoint: (name) => clickPoint(name === "stop" ? stopButton() : displayedMatches(anyOf(name)).at(-1)),
    /** @param {Anchor} anchor */
    read: (anchor) => ({ parts: findTurn(anchor)?.parts.map(htmlOf) ?? [], copyable: copyButton(anchor) !== undefined }),
    /** @param {Anchor} anchor */
    pressCopy: (anchor) => copyButton(anchor)?.click(),
  };
  world.parley = api;
}
