// Finding things on a site's page. Nothing here holds an element between calls.

/**
 * @typedef {object} Profile
 * @property {Record<string, string[]>} parts Selectors for each part of the page, best first.
 * @property {string[]} keyAttributes Attributes that name a turn across remounts.
 * @property {string} literalAttribute How the site marks pasted text, if it does.
 */

/** @type {Profile} */
export const profile = { parts: {}, keyAttributes: [], literalAttribute: "" };

export const CONTROLS = 'button, [role="button"]';

/**
 * One selector for all the alternatives of the named parts.
 * @param {...string} names
 */
export function anyOf(...names) {
  return names.flatMap((name) => profile.parts[name] ?? []).join(", ") || ":not(*)";
}

/**
 * Sites keep earlier pages mounted but hidden, each with its own composer and turns.
 * @param {Element} element
 * @returns {boolean}
 */
export function displayed(element) {
  if (element.checkVisibility({ visibilityProperty: true })) {
    return !element.closest(anyOf("inactive"));
  }
  const boxless = getComputedStyle(element).display === "contents";
  return boxless && element.parentElement !== null && displayed(element.parentElement);
}

/** @param {Element} element */
export function hasSize(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1;
}

/**
 * The displayed matches, in document order.
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function displayedMatches(selector, root = document) {
  return [...root.querySelectorAll(selector)].filter(displayed);
}

/**
 * The matches of the first alternative that has any.
 * @param {string} name
 * @param {(element: Element) => boolean} accept
 * @param {ParentNode} [root]
 */
export function bestMatches(name, accept, root = document) {
  for (const selector of profile.parts[name] ?? []) {
    const found = [...root.querySelectorAll(selector)].filter((element) => accept(element) && displayed(element));
    if (found.length > 0) return found;
  }
  return [];
}

/** @param {Element[]} elements In document order. */
export function outermost(elements) {
  /** @type {Element[]} */
  const kept = [];
  for (const element of elements) {
    if (!kept.at(-1)?.contains(element)) kept.push(element);
  }
  return kept;
}

/**
 * Whether a ends before b begins.
 * @param {Node} a
 * @param {Node} b
 */
export function precedes(a, b) {
  return a.compareDocumentPosition(b) === Node.DOCUMENT_POSITION_FOLLOWING;
}

/** @param {Element[]} elements */
export function inDocumentOrder(elements) {
  return elements.sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
}

/**
 * The text nodes with words in them under root, leaving out elements that skip accepts.
 * @param {Element} root
 * @param {(element: Element) => boolean} skip
 * @returns {Text[]}
 */
export function textNodes(root, skip) {
  return [...root.childNodes].flatMap((node) => {
    if (node instanceof Text) return node.data.trim() ? [node] : [];
    return node instanceof Element && !node.matches("script, style, svg") && !skip(node) ? textNodes(node, skip) : [];
  });
}

/** @param {Text[]} nodes */
export function joinWords(nodes) {
  return nodes
    .map((node) => node.data)
    .join(" ")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * What an element says, without its buttons' labels.
 * @param {Element} element
 */
export function wordsOf(element) {
  return joinWords(textNodes(element, (inner) => inner.matches(`${CONTROLS}, .sr-only`) || !displayed(inner)));
}

/** @param {string} text */
export function fingerprint(text) {
  let a = 0x811c9dc5;
  let b = 5381;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    a = Math.imul(a ^ unit, 0x01000193);
    b = (Math.imul(b, 33) + unit) | 0;
  }
  return `${text.length.toString(36)}.${(a >>> 0).toString(36)}.${(b >>> 0).toString(36)}`;
}

/**
 * Where a mouse would hit the element, or null if something covers it.
 * @param {Element | undefined} element
 */
export function clickPoint(element) {
  if (!element) return null;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = element.getBoundingClientRect();
  const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  return element.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
}

/** Lets the page's own handlers run. A message, unlike a timer, is not slowed in a hidden tab. */
export function yieldToPage() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => {
      channel.port1.close();
      resolve(undefined);
    };
    channel.port2.postMessage(null);
  });
}
