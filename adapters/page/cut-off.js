// Telling from its words alone that an answer was not written to its end.

import { textNodes } from "./dom.js";
import { closest, parentOf } from "./tree.js";

/** These often end with no full stop. */
const NOT_SENTENCES = "li, td, th, a, h1, h2, h3, h4, h5, h6, blockquote, strong, b, em, i";
const VERBATIM = "pre, code, math, .katex";
/** No whole phrase ends like this, with or without a full stop. */
const DANGLING = /(?:\s(?:the|an|of|and|or|because|than|their|its|your)|[,，、])$/;
const TAIL_NODES = 40;

/**
 * Whether an answer that ends its other sentences stops in the middle of one.
 * Some whole answers do, so this only ever tips the balance of other evidence.
 * @param {Element | undefined} answer
 */
export function endsMidSentence(answer) {
  const nodes = answer ? textNodes(answer, () => false).slice(-TAIL_NODES) : [];
  const last = nodes.at(-1);
  const holder = last && parentOf(last);
  if (!holder || closest(holder, VERBATIM)) return false;
  if (DANGLING.test(last.data.trimEnd())) return true;
  if (closest(holder, NOT_SENTENCES)) return false;
  const text = nodes.map((node) => node.data).join(" ");
  return /[.!?]\s|[。！？]/.test(text) && /(?:\s\p{Ll}+|\p{Lo}|[,，、])$/u.test(text.trimEnd().slice(-60));
}
