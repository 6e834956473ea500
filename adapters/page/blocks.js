// Reporting an answer block by block, so that a long one is not read again on every change.

import { anyOf, fingerprint } from "./dom.js";
import { holdsText, onlyEmbedded } from "./embeds.js";
import { htmlOf, plainTextOf } from "./markup.js";
import { elementsIn, lineage, parentOf } from "./tree.js";

/** @type {WeakMap<Node, string>} The fingerprints of blocks that have not changed. */
const fingerprints = new WeakMap();
/** @type {Set<string>} */
let reported = new Set();

/** @param {MutationRecord[]} records */
export function forgetChanged(records) {
  for (const target of new Set(records.map((record) => record.target))) {
    const element = target instanceof ShadowRoot ? target.host : target instanceof Element ? target : parentOf(target);
    for (const ancestor of lineage(element)) fingerprints.delete(ancestor);
  }
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function splitIntoBlocks(element) {
  const whole = anyOf("code_block", "card", "diagram", "drop", "display_math", "divider");
  const children = elementsIn(element);
  if (!element.matches("div") || element.matches(whole) || holdsText(element) || children.length === 0) return [element];
  const containers = children.filter((child) => !child.matches("[hidden]"));
  // A lone code block keeps its header.
  if (containers.length < 4 && onlyEmbedded(element).length === 1) return [element];
  return containers.length === 1 ? splitIntoBlocks(containers[0]) : children;
}

/**
 * The answer's blocks. Each has its content only if the last report lacked it.
 * @param {import("./turn.js").Turn} turn
 * @param {boolean} afresh
 */
export function reportBlocks({ parts, reading }, afresh) {
  const known = afresh ? new Set() : reported;
  reported = new Set();
  return (reading ? parts : parts.flatMap(splitIntoBlocks)).map((block) => {
    let id = fingerprints.get(block);
    if (id && known.has(id)) {
      reported.add(id);
      return { id };
    }
    const text = reading && parts.length === 1 ? plainTextOf(block) : undefined;
    const html = text ? undefined : htmlOf(block) || "<p></p>";
    id = fingerprint(text ?? html ?? "");
    fingerprints.set(block, id);
    reported.add(id);
    return { id, text, html };
  });
}
