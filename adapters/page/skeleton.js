// The page's structure for a bug report. No text leaves the page, and Go masks the names.

import { displayed } from "./dom.js";
import { childrenOf } from "./tree.js";

const MOST_ELEMENTS = 3000;
const NAMING = /^(class|id|role|type|name|contenteditable|aria-(busy|hidden|disabled|expanded)|data-.*)$/;

export function skeleton() {
  /** @type {{ depth: number, tag: string, attributes: string[][], chars: number, size: number[] }[]} */
  const lines = [];
  /**
   * @param {Element} element
   * @param {number} depth
   */
  const visit = (element, depth) => {
    if (element.matches("script, style, link, meta") || lines.length >= MOST_ELEMENTS) return;
    const children = childrenOf(element);
    const { width, height } = element.getBoundingClientRect();
    lines.push({
      depth,
      tag: element.localName,
      attributes: [...element.attributes].map(({ name, value }) => (NAMING.test(name) ? [name, value.slice(0, 200)] : [name])),
      chars: children.reduce((sum, node) => sum + (node instanceof Text ? node.data.trim().length : 0), 0),
      size: displayed(element) ? [Math.round(width), Math.round(height)] : [],
    });
    if (element.matches("svg, math")) return;
    for (const child of children) if (child instanceof Element) visit(child, depth + 1);
  };
  if (document.body) visit(document.body, 0);
  return lines;
}
