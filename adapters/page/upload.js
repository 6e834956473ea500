// Handing a file to the site's own upload.

import { findComposer } from "./composer.js";
import { anyOf, CONTROLS, clickPoint, displayedMatches } from "./dom.js";
import { controlsAround } from "./generic-composer.js";
import { codeNameOf, LABELS, nameOf } from "./labels.js";
import { closest, commonAncestor, lineage, queryAll } from "./tree.js";
import { composerArea, noteOffer } from "./upload-state.js";

const PREVIEW_BYTES = 4000;

/** @type {HTMLInputElement | undefined} The input behind a file chooser that the page just opened. */
let chooserInput;
/** @type {Uint8Array<ArrayBuffer>[]} */
let stagedPieces = [];
let stagedFile = new File([], "");

/** @param {HTMLInputElement} input */
export function useChooser(input) {
  chooserInput = input;
}

/**
 * A file comes in pieces, so that no message is large.
 * @param {string} base64
 * @param {boolean} first
 */
export function stagePiece(base64, first) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  if (first) stagedPieces = [];
  stagedPieces.push(bytes);
}

/**
 * @param {string} name
 * @param {string} type
 * @param {boolean} first The message's first file.
 * @returns {number} Its size.
 */
export function stageFile(name, type, first) {
  const opening = type.startsWith("text/") ? new TextDecoder().decode(stagedPieces[0].subarray(0, PREVIEW_BYTES)) : "";
  stagedFile = new File(stagedPieces.splice(0), name, { type });
  chooserInput = undefined;
  noteOffer(stagedFile, opening, first);
  return stagedFile.size;
}

function stagedTransfer() {
  const transfer = new DataTransfer();
  transfer.items.add(stagedFile);
  return transfer;
}

/** @param {HTMLInputElement} input */
function acceptsStaged({ accept }) {
  const kinds = accept.toLowerCase().match(/[^\s,]+/g) ?? ["*"];
  const { name, type } = stagedFile;
  return kinds.some((kind) =>
    kind.startsWith(".") ? name.toLowerCase().endsWith(kind) : kind.includes("*") ? type.startsWith(kind.split("*")[0]) : kind === type,
  );
}

/** The page's file inputs that belong to the composer, the likeliest first. */
function fileInputs() {
  const composer = findComposer() ?? document.body;
  const all = queryAll('input[type="file"]:not(:disabled, [capture], [webkitdirectory])')
    .filter((input) => input instanceof HTMLInputElement)
    .filter((input) => !closest(input, anyOf("inactive", "row", "sidebar")));
  const area = composerArea();
  const known = (/** @type {Element} */ input) => Number(input.matches(anyOf("file_input")));
  const nearness = (/** @type {Element} */ input) => lineage(commonAncestor(input, composer)).length;
  // Among several, one far from the composer may be for an avatar or a project.
  return all
    .filter((input) => all.length === 1 || known(input) || area?.contains(input) || all.some(known))
    .sort((a, b) => known(b) - known(a) || nearness(b) - nearness(a));
}

/** Puts the staged file in an input that takes it. With none, `accept` is what the inputs do take. */
export function offerToInput() {
  const inputs = chooserInput ? [chooserInput] : fileInputs();
  chooserInput = undefined;
  const input = inputs.find(acceptsStaged);
  if (!input) return { taken: false, accept: inputs.map(({ accept }) => accept).join(",") };
  input.files = stagedTransfer().files;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  return { taken: true };
}

/**
 * Pastes or drops the staged file on the composer.
 * @param {"paste" | "drop"} way
 * @returns {boolean} Whether the page handled the event.
 */
export function offerByEvent(way) {
  const composer = findComposer();
  if (!composer) return false;
  const [transfer, init] = [stagedTransfer(), { bubbles: true, composed: true, cancelable: true }];
  if (way === "paste") return !composer.dispatchEvent(new ClipboardEvent("paste", { ...init, clipboardData: transfer }));
  const { x: clientX = 0, y: clientY = 0 } = clickPoint(composer) ?? {};
  const drag = (/** @type {string} */ type) =>
    composer.dispatchEvent(new DragEvent(type, { ...init, clientX, clientY, dataTransfer: transfer }));
  drag("dragenter");
  drag("dragover");
  return !drag("drop");
}

/** @type {WeakSet<Element>} */
let shownBeforeUploadMenu = new WeakSet();
/** A site draws all its menus with one component, which may have no role. */
const uploadItems = () => displayedMatches(`${CONTROLS}, [role^="menuitem"], [role="option"], label, ${anyOf("model_entry")}`);

/** Where to click for the upload menu, or for the file chooser itself. */
export function uploadMenuPoint() {
  const composer = findComposer();
  shownBeforeUploadMenu = new WeakSet(uploadItems());
  const named = (/** @type {Element} */ control) =>
    LABELS.attach.test(`${nameOf(control)} ${codeNameOf(control)}`) && !LABELS.remove.test(nameOf(control));
  const known = displayedMatches(anyOf("upload_menu")).at(-1);
  return clickPoint(known ?? (composer && controlsAround(composer).findLast(named)));
}

/**
 * Where to click for the file chooser, in the menu that has just opened.
 * @param {string} label A regular expression, or nothing.
 */
export function uploadItemPoint(label) {
  const items = uploadItems().filter((item) => !shownBeforeUploadMenu.has(item) && !closest(item, anyOf("row")));
  const labelled = (/** @type {RegExp} */ pattern) => items.find((item) => pattern.test(nameOf(item)));
  return clickPoint((label ? labelled(new RegExp(label, "i")) : undefined) ?? labelled(LABELS.uploadItem));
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
