// Reading a page whose selectors no longer match. Each function returns nothing when unsure.

import { anyOf, CONTROLS, displayed, displayedMatches, hasSize, outermost, precedes, textNodes } from "./dom.js";

const EDITABLE = 'textarea, [contenteditable="true"], [contenteditable=""], [contenteditable="plaintext-only"]';
const NOT_TRANSCRIPT = `${EDITABLE}, ${CONTROLS}, nav, aside, header, footer, form, dialog, [role="dialog"], [role="search"], [role="status"], [role="alert"]`;
const PROSE = "p, ul, ol, pre, table, blockquote, h1, h2, h3, h4, h5, h6";

/** The one editable box that is not a decoy, a search box or part of a reply. */
export function genericComposer() {
  const excluded = `${anyOf("decoy", "row", "sidebar")}, aside, pre, [role="search"], [role="searchbox"], [role="dialog"], [readonly], [disabled], [aria-hidden="true"]`;
  const boxes = outermost(displayedMatches(EDITABLE)).filter((box) => hasSize(box) && !box.closest(excluded));
  return boxes.length === 1 ? boxes[0] : undefined;
}

/** @param {string | null} text */
const lettersOf = (text) => (text ?? "").replace(/[^\p{L}\p{N}]/gu, "");

/**
 * The element that shows our prompt, from its tag to its last words.
 * @param {string} tag
 * @param {string} lastWords
 */
export function genericPrompt(tag, lastWords) {
  if (!document.body?.textContent?.includes(tag)) return undefined;
  const skipped = `${NOT_TRANSCRIPT}, a, ${anyOf("drop", "reply", "sidebar")}`;
  const tagged = textNodes(document.body, (element) => element.matches(skipped) || !displayed(element)).filter((node) =>
    node.data.includes(tag),
  );
  // A title may repeat the tag, but only the prompt also has the last words.
  for (const node of tagged) {
    for (let element = node.parentElement; element; element = element.parentElement) {
      if (element.querySelector(EDITABLE) || tagged.some((other) => other !== node && element?.contains(other))) break;
      if (lettersOf(element.textContent).includes(lettersOf(lastWords))) return element;
    }
  }
  return undefined;
}

/**
 * The single container of prose that follows the prompt.
 * @param {Element} prompt
 * @param {(element: Element) => boolean} inTurn
 * @returns {Element[]}
 */
export function genericAnswer(prompt, inTurn) {
  const excluded = `${NOT_TRANSCRIPT}, ${anyOf("drop", "activity")}`;
  // Past the transcript lie the composer and the site's disclaimer.
  for (let scope = prompt.parentElement; scope && !scope.querySelector(EDITABLE); scope = scope.parentElement) {
    const blocks = outermost(displayedMatches(PROSE, scope)).filter(
      (block) => precedes(prompt, block) && inTurn(block) && block.textContent?.trim() && !block.closest(excluded),
    );
    const container = (blocks.find((block) => !block.matches("pre, table")) ?? blocks[0])?.parentElement;
    if (!container) continue;
    return !container.contains(prompt) && blocks.every((block) => container.contains(block)) ? [container] : [];
  }
  return [];
}
