// What has become of the files that were handed over. Few sites' chips are known, so most evidence is what is new on the page.

import { findComposer } from "./composer.js";
import { anyOf, CONTROLS, displayed, displayedMatches, EDITABLE, textNodes, wordsOf } from "./dom.js";
import { LABELS, nameOf } from "./labels.js";
import { spins, toneOf } from "./looks.js";
import { pageNotices } from "./notices.js";
import { atOneMoment, closest, encloses, lineage, outermost, parentOf, queryAll } from "./tree.js";

/** How far above the message box its attachments can be, in pixels. */
const CHIPS_REACH = 260;
const FILE_NAME = /\S\.(pdf|png|jpe?g|gif|webp|heic|svg|txt|md|csv|json|docx?|xlsx?|pptx?|zip|mp[34]|wav)$/i;
const SENTENCE = /(\p{L}{2,}\W+){4}\p{L}|\p{sc=Han}{8}/u;
const IN_PROGRESS = '[role="progressbar"]:not([aria-valuenow="100"]), progress, [aria-busy="true"], [data-state="uploading"]';
const FAILED =
  '[aria-invalid="true"], [data-error]:not([data-error="false"], [data-error=""]), [data-state="error"], [data-state="failed"], [data-status="error"], [data-status="failed"], .error, .failed, [class$="-error"]';

/** The message box with its attachments and controls. */
export function composerArea() {
  const composer = findComposer();
  if (!composer) return undefined;
  const { top } = composer.getBoundingClientRect();
  const near = (/** @type {Element} */ ancestor) =>
    ancestor.matches("form, fieldset") ||
    (!ancestor.matches("html, body, main") && ancestor.getBoundingClientRect().top >= top - CHIPS_REACH);
  return lineage(composer).findLast((ancestor) => near(ancestor) && !ancestor.querySelector(anyOf("row")));
}

/** The chips that the profile does not know: a file's name or picture, with the one control that removes it. */
function unknownChips() {
  const [area, composer] = [composerArea(), findComposer()];
  if (!area || !composer) return [];
  const nodes = textNodes(area, (inner) => inner === composer || inner.matches(anyOf("notice")) || !displayed(inner));
  // Where the rows are unknown, a short transcript can pass for part of the composer.
  if (nodes.some((node) => node.data.includes("Parley ref"))) return [];
  const names = nodes.filter((node) => FILE_NAME.test(node.data.trim())).map(parentOf);
  const removers = displayedMatches(CONTROLS, area).filter((control) => LABELS.removeFile.test(nameOf(control)));
  return [...names, ...displayedMatches('img[src^="blob:"]', area), ...removers].flatMap((mark) => {
    const chip = lineage(mark).find((ancestor) => removeButton(ancestor));
    return chip && !encloses(chip, composer) && queryAll(CONTROLS, chip).length <= 2 ? [chip] : [];
  });
}

/** @param {Element} chip */
function removeButton(chip) {
  const inside = queryAll(CONTROLS, chip);
  const labelled = [chip, ...inside].findLast((control) => control.matches(CONTROLS) && LABELS.remove.test(nameOf(control)));
  return labelled ?? (inside.length === 1 && !FILE_NAME.test(nameOf(inside[0])) ? inside[0] : undefined);
}

/** The attachments waiting in the composer. */
function attachments() {
  const known = outermost(displayedMatches(anyOf("attachment")).filter((chip) => !closest(chip, anyOf("row", "prompt"))));
  const chips = known.length > 0 ? known : [...new Set(unknownChips())];
  return chips.filter((chip) => !chips.some((other) => other !== chip && encloses(other, chip)));
}

/** Presses each waiting attachment's remove button, and returns how many attachments there were. */
export function removeAttachments() {
  const chips = atOneMoment(attachments);
  for (const button of chips.map(removeButton)) if (button instanceof HTMLElement) button.click();
  return chips.length;
}

/** What the page shows outside the transcript and the text being typed. */
function surroundings() {
  const elsewhere = `${anyOf("row", "prompt", "reply", "sidebar", "notice")}, ${EDITABLE}`;
  const outside = (/** @type {string} */ selector) => displayedMatches(selector).filter((element) => !closest(element, elsewhere));
  const nodes = textNodes(document.body, (element) => element.matches(elsewhere) || !displayed(element));
  const area = composerArea();
  return {
    words: nodes.map((node) => node.data.trim()),
    red: nodes.filter((node) => area && encloses(area, node) && toneOf(parentOf(node) ?? area).red).map((node) => node.data.trim()),
    labels: outside("[title], [alt], [aria-label]").flatMap((element) =>
      ["title", "alt", "aria-label"].flatMap((name) => element.getAttribute(name) ?? []),
    ),
    notices: pageNotices(),
    dialogs: displayedMatches('[role="dialog"], dialog').map(wordsOf),
    alerts: displayedMatches(anyOf("alert"))
      .filter((alert) => area && encloses(area, alert) && !closest(alert, anyOf("sidebar")))
      .map((alert) => alert.textContent?.trim() ?? ""),
    chips: attachments().length,
    thumbnails: outside('img, [style*="background-image"]').length,
    progress: outside(IN_PROGRESS).length + Number(area !== undefined && spins(area)),
    failures: outside(FAILED).filter((element) => area && encloses(area, element)).length,
  };
}

/** @type {{ name: string, picture: boolean, opening: string, before: ReturnType<typeof surroundings> }[]} The message's files so far. */
let offers = [];

/**
 * @param {File} file
 * @param {string} opening A text file's first words, which its chip may show.
 * @param {boolean} first
 */
export function noteOffer({ name, type }, opening, first) {
  offers = [...(first ? [] : offers), { name, picture: type.startsWith("image/"), opening: squeezed(opening), before: surroundings() }];
}

/**
 * @param {string[]} now
 * @param {string[]} before
 */
function added(now, before) {
  const old = Map.groupBy(before, (line) => line);
  return now.filter((line) => old.get(line)?.pop() === undefined && line !== "");
}

/** @param {string} text */
const squeezed = (text) => text.replace(/\s+|…|\.\.\./g, "");

/** @param {string} name */
const stemOf = (name) => name.replace(/(?<=.)\.[^.]*$/, "");

/**
 * Sites drop a name's extension, number a second copy, and cut a long name short.
 * @param {string} line
 * @param {string} name
 */
function namesFile(line, name) {
  const [opening, rest] = line.split(/…|\.\.\./);
  const stem = stemOf(name);
  return (
    line.includes(name) ||
    line === stem ||
    (stem.length >= 4 && line.startsWith(stem)) ||
    (rest !== undefined && opening.length >= 4 && name.startsWith(opening))
  );
}

/** How the message's files stand. Each one that is `missing` has no chip, name or thumbnail on the page. */
export function uploadState() {
  if (offers.length === 0) return { lost: true };
  const [now, start] = [surroundings(), offers[0].before];
  const unnamed = offers.filter(({ name, before }) => {
    // A sentence about a file is not its chip.
    const captions = added(now.words, before.words).filter((line) => !line.includes(name) || !SENTENCE.test(line.replace(name, "")));
    return ![...captions, ...added(now.labels, before.labels)].some((line) => namesFile(line, name));
  });
  const pictures = unnamed.filter(({ picture }) => picture);
  const missing = unnamed.filter(
    ({ picture }) => now.chips - start.chips < offers.length && !(picture && now.thumbnails - start.thumbnails >= pictures.length),
  );
  // A file may itself be called "error" or "uploading".
  const unquoted = (/** @type {string} */ line) =>
    offers.reduce((rest, { name }) => (rest === stemOf(name) ? "" : rest.replaceAll(name, "")), line);
  const saying = (/** @type {string[]} */ lines, /** @type {RegExp} */ pattern) => lines.filter((line) => pattern.test(unquoted(line)));
  const quotesFile = (/** @type {string} */ line) =>
    offers.some(({ name, opening }) => opening.includes(squeezed(line)) || squeezed(name).startsWith(squeezed(line.split("…")[0])));
  const words = added(now.words, start.words).filter((line) => !quotesFile(line));
  const notices = [...added(now.notices, start.notices), ...added(now.alerts, start.alerts)];
  const complaints = saying([...notices, ...words, ...added(now.labels, start.labels)], LABELS.uploadFailed);
  return {
    missing: missing.map(({ name }) => name),
    uploading:
      now.progress > start.progress ||
      displayedMatches(anyOf("uploading")).some((sign) => !closest(sign, anyOf("row"))) ||
      saying(words, LABELS.uploading).length > 0,
    remarks: saying(words, SENTENCE).join(" ").slice(0, 300),
    failed: complaints.length > 0 || now.failures > start.failures,
    complaint: complaints[0] ?? saying(added(now.red, start.red), /\p{L}{2}/u).find((line) => !/^[A-Z]{2,4}$/.test(line)) ?? "",
    dialogs: now.dialogs,
    notices: notices.filter((line) => !LABELS.uploading.test(unquoted(line)) && !LABELS.uploaded.test(unquoted(line))),
  };
}
