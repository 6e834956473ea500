// Reporting an answer block by block, so that a long one is not read again on every change.

import { anyOf, fingerprint } from "./dom.js";

/** @type {WeakMap<Node, string>} The fingerprints of blocks that have not changed. */
const fingerprints = new WeakMap();
/** @type {Set<string>} */
let reported = new Set();

/** @param {MutationRecord[]} records */
export function forgetChanged(records) {
  for (const { target } of records) {
    for (let node = /** @type {Node | null} */ (target); node; node = node.parentNode) fingerprints.delete(node);
  }
}

/**
 * An element's HTML, with what its ancestors say about it.
 * @param {Element} element
 */
export function htmlOf(element) {
  const lowered = element.parentElement?.closest(anyOf("lowered_headings"));
  return lowered ? `<div data-parley-lowered>${element.outerHTML}</div>` : element.outerHTML;
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function splitIntoBlocks(element) {
  const whole = anyOf("code_block", "card", "diagram", "drop", "display_math", "divider");
  const holdsText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const children = [...element.children];
  if (!element.matches("div") || element.matches(whole) || holdsText || children.length === 0) return [element];
  const containers = children.filter((child) => !child.matches("[hidden]"));
  return containers.length === 1 ? splitIntoBlocks(containers[0]) : children;
}

/**
 * The answer's blocks. Each has its HTML only if the last report lacked it.
 * @param {Element[]} parts
 * @param {boolean} afresh
 */
export function reportBlocks(parts, afresh) {
  const known = afresh ? new Set() : reported;
  reported = new Set();
  return parts.flatMap(splitIntoBlocks).map((block) => {
    const id = fingerprints.get(block) ?? fingerprint(block.outerHTML);
    fingerprints.set(block, id);
    reported.add(id);
    return known.has(id) ? { id } : { id, html: htmlOf(block) };
  });
}
