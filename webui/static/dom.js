// Small helpers for the page.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new ReferenceError(`#${id}`);
  return /** @type {T} */ (/** @type {unknown} */ (element));
}

/**
 * Makes an element. Strings among its children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function create(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  create("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Names a download after the room, without what a browser would turn into "_".
 * @param {string} [ending]
 */
export function roomFileName(ending) {
  const words = byId("room-name")
    .textContent.replace(/[\p{Cc}\p{Cf}\s<>:："/\\|?*~]+/gu, " ")
    .replace(/^[ .]+|[ .]+$/g, "")
    // A review is named after its file, whose ending must not pass for the download's.
    .replace(/(\.(md|markdown|txt|json|html?|csv|pdf))+$/i, "")
    .replace(/\.(?=[a-z][a-z\d]{0,4}$)/i, "-");
  return `${[...words].slice(0, 70).join("").trim() || "parley"}.${ending}`;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  element.hidePopover();
  element.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.hidePopover(), Math.max(2000, text.length * 60));
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Whether a key press belongs to an input method. Safari ends the composition
 * before the key event, and marks it only by its code.
 * @param {KeyboardEvent} event
 */
export const composing = (event) => event.isComposing || event.keyCode === 229;
