// Attaching a text file through the site's own upload.

import { anyOf, CONTROLS, clickPoint, displayed, displayedMatches, profile, textNodes } from "./dom.js";
import { outermost, queryAll } from "./tree.js";

/** @type {HTMLInputElement | undefined} The input behind a file chooser that the page just opened. */
let chooserInput;

/** @param {HTMLInputElement} input */
export function useChooser(input) {
  chooserInput = input;
}

/**
 * @param {string} name
 * @param {string} text
 * @returns {boolean} Whether the page has an input to take it.
 */
export function attachFile(name, text) {
  const takesText = 'input[type="file"]:is(:not([accept]), [accept=""], [accept*="text/"], [accept*=".txt"], [accept*="*/*"])';
  const unknown = queryAll(takesText);
  const standing = [
    ...(profile.parts.file_input ?? []).flatMap((selector) => queryAll(selector)),
    ...(unknown.length === 1 ? unknown : []),
  ];
  const input = chooserInput ?? standing.find((element) => !element.closest(anyOf("inactive")));
  chooserInput = undefined;
  if (!(input instanceof HTMLInputElement) || input.disabled) return false;
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], name, { type: "text/plain" }));
  input.files = transfer.files;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}

/** The attachments waiting in the composer. */
export function attachments() {
  return outermost(displayedMatches(anyOf("attachment")).filter((chip) => !chip.closest(anyOf("row", "prompt"))));
}

/** @param {string} stem A file's name without its extension, which some sites hide. */
export function showsFile(stem) {
  const elsewhere = `${anyOf("row", "notice")}, [contenteditable="true"], textarea`;
  const nodes = textNodes(document.body, (element) => element.matches(elsewhere) || !displayed(element));
  return nodes.some((node) => node.data.includes(stem));
}

/** Presses each waiting attachment's remove button. */
export function removeAttachments() {
  for (const chip of attachments()) {
    const buttons = [chip, ...chip.querySelectorAll(CONTROLS)].filter((element) => element.matches(CONTROLS));
    const remove = buttons.find((button) => /remove|delete|close|移除|删除|削除/i.test(button.getAttribute("aria-label") ?? ""));
    if (remove instanceof HTMLElement) remove.click();
  }
}

/**
 * Where to click the first control that matches and has the label.
 * @param {string} selector
 * @param {string} label A regular expression.
 */
export function labelledPoint(selector, label) {
  const pattern = new RegExp(label, "i");
  const control = displayedMatches(selector).find(
    (element) =>
      !element.closest(anyOf("row", "sidebar", "upload_menu")) &&
      [element.textContent, element.getAttribute("aria-label")].some((text) => pattern.test(text?.trim() ?? "")),
  );
  return clickPoint(control);
}
