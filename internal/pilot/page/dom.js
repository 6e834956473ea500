// The page as it is drawn: through shadow roots and slots.

/** @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {Element} element */
export const rootOf = (element) => element.shadowRoot ?? closedRoots.get(element);

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function drawnChildren(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return (rootOf(element) ?? element).childNodes;
}

/** @param {Element} element */
export const drawnElements = (element) => [...drawnChildren(element)].filter((node) => node instanceof Element);

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function drawnParent(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * The element and those around it, innermost first.
 * @param {Element | null} element
 */
export function lineage(element) {
  const line = [];
  for (let next = element; next; next = drawnParent(next)) line.push(next);
  return line;
}

/**
 * @param {Document | ShadowRoot} [root]
 * @returns {Generator<Element>}
 */
export function* everyElement(root = document) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    const shadow = rootOf(element);
    if (shadow) yield* everyElement(shadow);
  }
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (;;) {
    const inner = found && rootOf(found)?.elementFromPoint(x, y);
    if (!inner || inner === found) return found;
    found = inner;
  }
}

export function focusedElement() {
  let found = document.activeElement;
  while (found && rootOf(found)?.activeElement) found = rootOf(found)?.activeElement ?? null;
  return found;
}

/** @param {string | null | undefined} text */
export const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** Elements whose children are not the page's words. */
export const WORDLESS = new Set(["script", "style", "noscript", "template", "head", "select", "textarea", "iframe", "datalist"]);

/**
 * The words that are drawn in an element, with a line for each block.
 * @param {Element} element
 * @param {boolean} [naming] Count pictures' descriptions and labels as words.
 * @returns {string}
 */
export function wordsIn(element, naming = false) {
  let words = "";
  const shown = getComputedStyle(element).visibility === "visible";
  for (const node of drawnChildren(element)) {
    if (node instanceof Text && shown) words += node.data.replace(/\s+/g, " ");
    if (!(node instanceof Element) || WORDLESS.has(node.localName)) continue;
    const { display } = getComputedStyle(node);
    if (display === "none") continue;
    const label = naming && (node.getAttribute("aria-label") || node.getAttribute("alt"));
    const inner = label ? ` ${label} ` : wordsIn(node, naming);
    if (node.localName === "br") words += "\n";
    else if (display === "table-cell") words += ` ${inner} `;
    else words += display.startsWith("inline") || display === "contents" ? inner : `\n${inner}\n`;
  }
  return words;
}

/** @param {Element} element */
export function isShown(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * What the outline needs of an element's style, read once, since each reading is slow.
 * @param {Element} element
 */
export function styleOf(element) {
  const live = getComputedStyle(element);
  const { display, visibility, cursor, position, overflowX, overflowY } = live;
  const { opacity = "", pointerEvents = "" } = position === "fixed" ? live : {};
  return {
    display,
    visibility,
    cursor,
    position,
    overflow: overflowX === overflowY ? overflowX : `${overflowX} ${overflowY}`,
    opacity,
    pointerEvents,
  };
}

/** @param {DOMRect} box */
export const inView = (box) => box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;

/**
 * @param {Element} element
 * @param {{ overflow: string }} [style]
 */
export const scrolls = (element, style = getComputedStyle(element)) =>
  /auto|scroll/.test(style.overflow) &&
  element !== document.documentElement &&
  (element.scrollHeight > element.clientHeight + 4 || element.scrollWidth > element.clientWidth + 4);

/**
 * What repeated rows have in common.
 * @param {Element} element
 */
export const shapeOf = (element) =>
  `${element.localName}.${[...element.classList].find((name) => !/^(odd|even|first|last|active|selected)$/.test(name))?.replace(/\d+/g, "") ?? ""}`;

/**
 * The names that the page's author gave an element.
 * @param {Element} element
 */
export const authorNames = (element) => `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
