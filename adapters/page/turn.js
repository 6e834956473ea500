// Finding our own prompt, and what answers it.

import { anyOf, bestMatches, displayedMatches, inDocumentOrder, outermost, precedes, profile } from "./dom.js";
import { genericAnswer, genericPrompt } from "./generic.js";

/**
 * @typedef {object} Anchor
 * @property {string} tag The random tag in the prompt's first line.
 * @property {string} lastWords How the prompt ends, for reading with no selectors.
 */

/**
 * A turn is everything between our prompt and the next one.
 * @typedef {object} Turn
 * @property {Element | undefined} prompt Missing while a virtual list has it unmounted.
 * @property {Element} start The prompt, or else the reply's row.
 * @property {boolean} last
 * @property {boolean} generic The prompt or the answer was found without the profile.
 * @property {(node: Node) => boolean} holds
 * @property {Element[]} rows The site's containers that make up the turn.
 * @property {Element[]} replies
 * @property {Element[]} parts The answer's text, cards and pictures, in order.
 */

/** How to find the reply's row again if the prompt is unmounted. */
let binding = { tag: "", path: "", selector: "" };

export const allPrompts = () => outermost(displayedMatches(anyOf("prompt")));

/**
 * @param {Anchor} anchor
 * @returns {Turn | undefined}
 */
export function findTurn({ tag, lastWords }) {
  if (!tag) return undefined;
  const prompts = allPrompts();
  const known = prompts.find((element) => element.textContent?.includes(tag));
  const prompt = known ?? (prompts.length === 0 ? genericPrompt(tag, lastWords) : undefined);
  const start = prompt ?? boundRow(tag);
  if (!start) return undefined;

  const next = prompts.find((element) => precedes(start, element));
  /** @param {Node} node */
  const holds = (node) => (precedes(start, node) || (!prompt && start.contains(node))) && (!next || precedes(node, next));
  const rows = outermost(displayedMatches(anyOf("row"))).filter((row) => row.contains(start) || holds(row));
  const replies = outermost(displayedMatches(anyOf("reply"))).filter(holds);

  /** @param {Element} element */
  const isContent = (element) => holds(element) && !element.closest(anyOf("drop"));
  let answers = outermost(bestMatches("answer", isContent));
  const answerUnknown = prompt !== undefined && !document.querySelector(anyOf("answer"));
  // Where the rest of the layout is known, unfinished prose is more likely a notice than an answer.
  if (answerUnknown && (rows.length === 0 || !known || displayedMatches(anyOf("finished")).some(holds))) {
    answers = genericAnswer(prompt, holds);
  }
  const extras = displayedMatches(anyOf("card", "media")).filter(holds);
  const parts = outermost(inDocumentOrder([...new Set([...answers, ...extras])]));

  if (prompt && replies[0]) bind(tag, replies[0]);
  const generic = (prompt !== undefined && !known) || (answerUnknown && answers.length > 0);
  return { prompt, start, last: !next, generic, holds, rows, replies, parts };
}

/**
 * @param {string} tag
 * @param {Element} reply
 */
function bind(tag, reply) {
  for (const name of profile.keyAttributes) {
    const key = (reply.closest(`[${name}]`) ?? reply.querySelector(`[${name}]`))?.getAttribute(name);
    // A negative number is a provisional key, which a later row may reuse.
    if (key && !key.startsWith("-")) binding = { tag, path: location.pathname, selector: `[${name}="${CSS.escape(key)}"]` };
  }
}

/** @param {string} tag */
function boundRow(tag) {
  if (binding.tag !== tag || binding.path !== location.pathname) return undefined;
  const { selector } = binding;
  return outermost(displayedMatches(anyOf("reply"))).find((row) => row.closest(selector) ?? row.querySelector(selector));
}

/**
 * Scrolls the transcript, so that a virtual list mounts other turns.
 * @param {"end" | "up" | "down"} direction
 * @returns {boolean} Whether it moved.
 */
export function scrollTranscript(direction) {
  let scroller = displayedMatches(anyOf("row", "prompt")).at(-1)?.parentElement;
  while (scroller && !(scroller.scrollHeight > scroller.clientHeight && /auto|scroll/.test(getComputedStyle(scroller).overflowY))) {
    scroller = scroller.parentElement;
  }
  const target = scroller ?? document.scrollingElement;
  if (!target) return false;
  const before = target.scrollTop;
  const distance = { end: target.scrollHeight, up: -0.8 * target.clientHeight, down: 0.8 * target.clientHeight }[direction];
  target.scrollBy({ top: distance, behavior: "instant" });
  return Math.abs(target.scrollTop - before) >= 1;
}
