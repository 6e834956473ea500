// Finding the composer and its controls with no selector. Each function returns nothing when unsure.

import { anyOf, CONTROLS, displayedMatches, EDITABLE, fingerprint, hasSize, hinted, labelOf, profile } from "./dom.js";
import { codeNameOf, LABELS, nameOf } from "./labels.js";
import { readable } from "./looks.js";
import { oneLineBoxes, saysMessage } from "./one-line.js";
import { closest, encloses, lineage, outermost, queryAll } from "./tree.js";

const PRESSABLE = `${CONTROLS}, input[type="submit"], input[type="button"]`;
const SWITCHED_OFF = ':disabled, [aria-disabled="true"]';
/** How far from the box its own controls can be, in pixels. */
const REACH = 120;

/** The boxes that could take a message. */
export function messageBoxes() {
  const excluded = `${anyOf("decoy", "row", "sidebar")}, pre, search, [role="search"], [role="searchbox"], [enterkeyhint="search"], [inert], [readonly], [disabled], [aria-hidden="true"]`;
  const boxes = [...outermost(displayedMatches(EDITABLE)), ...(profile.oneLine || profile.onTrial ? oneLineBoxes() : [])];
  return boxes.filter((box) => hasSize(box) && readable(box) && !closest(box, excluded));
}

/** The message boxes that are not for search, all of one kind. */
function likelyBoxes() {
  const boxes = messageBoxes().filter((box) => !LABELS.search.test(nameOf(box)) || LABELS.message.test(nameOf(box)));
  const tall = boxes.filter((box) => !(box instanceof HTMLInputElement));
  if (tall.length > 0 && !profile.oneLine) return tall;
  const lines = boxes.filter((box) => !tall.includes(box) && saysMessage(box, controlsAround(box)));
  return lines.length > 0 ? lines : tall;
}

/** The box that is clearly the most like a composer: wide, low on the page, with a control beside it. */
export function genericComposer() {
  const boxes = likelyBoxes();
  if (boxes.length < 2) return boxes[0];
  const rectangles = boxes.map((box) => box.getBoundingClientRect());
  const widest = Math.max(...rectangles.map(({ width }) => width));
  const lowest = Math.max(...rectangles.map(({ bottom }) => bottom));
  const ranked = boxes
    .map((box, i) => ({
      box,
      score:
        (3 * rectangles[i].width) / widest +
        1.5 * Number(rectangles[i].bottom > lowest - 8) +
        0.5 * Number(controlsAround(box).length > 0) +
        Number(LABELS.message.test(nameOf(box))) -
        3 * Number(closest(box, 'aside, header, dialog, [role="dialog"], [role="banner"], [role="complementary"]') !== null),
    }))
    .sort((a, b) => b.score - a.score);
  return ranked[0].score - ranked[1].score >= 1 ? ranked[0].box : undefined;
}

/**
 * The controls that belong to a box, in document order.
 * @param {Element} box
 */
export function controlsAround(box) {
  const own = box.getBoundingClientRect();
  const line = lineage(box);
  const area = line.findIndex((ancestor) => {
    const { top, bottom } = ancestor.getBoundingClientRect();
    return top < own.top - REACH || bottom > own.bottom + 2 * REACH || ancestor === document.body;
  });
  const [inner, outer] = [line[Math.max(0, area - 1)], line[area]];
  /** @param {Element[]} candidates */
  const near = (candidates) =>
    outermost(candidates).filter((control) => {
      const { left, right, top, bottom } = control.getBoundingClientRect();
      const beside = right > own.left - 2 * REACH && left < own.right + 2 * REACH;
      return beside && bottom > own.top + 2 && top < own.bottom + REACH && hasSize(control) && !encloses(box, control);
    });
  const buttons = near(displayedMatches(PRESSABLE, inner));
  if (buttons.length > 0) return buttons;
  // Some sites draw their buttons as plain boxes, which only the cursor gives away.
  const boxes = near(
    displayedMatches("div, span, svg", inner).filter((other) => !encloses(other, box) && getComputedStyle(other).cursor === "pointer"),
  );
  return boxes.length > 0 || !outer ? boxes : near(displayedMatches(PRESSABLE, outer));
}

/** @param {Element} control */
export const switchedOff = (control) => closest(control, `${SWITCHED_OFF}, ${anyOf("disabled")}`) !== null;

/**
 * What a control looks like. Classes are left out, because focus and hover change them.
 * @param {Element} control
 */
function faceOf(control) {
  const drawing = queryAll("path, rect, circle, use, img", control).map(
    (shape) => shape.localName + (shape.getAttribute("d") ?? shape.getAttribute("href") ?? shape.getAttribute("src") ?? ""),
  );
  return fingerprint([control.localName, control.getAttribute("type"), nameOf(control), ...drawing].join("|"));
}

/** @param {Element} control */
const stateOf = (control) => `${faceOf(control)} ${switchedOff(control)}`;

/** @type {Set<string>} How the controls look when the box is empty and the site is idle. */
let resting = new Set();
/** @type {Set<string>} The looks that have been taken for a stop button since. */
let working = new Set();

/** @param {Element} box Empty, just before it is filled. */
export function noteRestingControls(box) {
  resting = new Set(controlsAround(box).map(stateOf));
  working = new Set();
}

/**
 * The control that sends: one that says so, or else the last, if typing woke it and nothing else.
 * @param {Element} box With text in it.
 * @param {boolean} guess Enter has done nothing, so take the likeliest.
 */
export function genericSend(box, guess) {
  const controls = controlsAround(box).filter((control) => !control.matches("[aria-haspopup], [aria-pressed]"));
  const woken = controls.filter((control) => !switchedOff(control) && !resting.has(stateOf(control)));
  const named = controls.filter((control) => LABELS.send.test(`${nameOf(control)} ${codeNameOf(control)}`));
  const submits = controls.filter((control) => control.getAttribute("type") === "submit");
  const sure = [named.filter((control) => woken.includes(control)), named];
  const last = woken.length === 1 && woken[0] === controls.at(-1) ? woken : [];
  return (
    [...sure, last, submits, controls.filter((control) => hinted("send", control))].find((found) => found.length === 1)?.[0] ??
    (guess ? (woken.at(-1) ?? controls.at(-1)) : undefined)
  );
}

/**
 * The control that stops a reply: one that says so, or the last, if it has changed since the send.
 * @param {Element} box Empty.
 * @param {boolean} answered Some of the answer is showing.
 */
export function genericStop(box, answered) {
  const controls = controlsAround(box);
  const named =
    controls.find((control) => hinted("stop", control) || LABELS.stop.test(`${nameOf(control)} ${codeNameOf(control)}`)) ??
    displayedMatches(CONTROLS).find((control) => LABELS.stopWriting.test(labelOf(control)));
  const changed = controls.slice(-1).find((control) => resting.size > 0 && !resting.has(stateOf(control)) && !switchedOff(control));
  // What takes a stop button's place is the resting control of a page that has been laid out anew.
  if (changed && !named && answered && working.size > 0 && !working.has(stateOf(changed))) return undefined;
  const stop = named && !switchedOff(named) ? named : changed;
  if (stop) working.add(stateOf(stop));
  return stop;
}
