// The model picker, its menu and the thinking switch, as they stand. Go decides what to press.

import {
  anyOf,
  bestMatches,
  CONTROLS,
  clickPoint,
  displayed,
  displayedMatches,
  hasSize,
  labelOf,
  profile,
  textNodes,
  wordsOf,
} from "./dom.js";
import { switchedOff } from "./generic-composer.js";
import { codeNameOf, LABELS, nameOf } from "./labels.js";
import { closest, encloses, parentOf, queryAll } from "./tree.js";

const MENU_ROLES = '[role="menuitem"], [role="menuitemradio"], [role="option"], [role="radio"]';
const SWITCHES = '[role="switch"], [role="menuitemcheckbox"], [role="checkbox"], input[type="checkbox"], [aria-pressed]';
const SLIDERS = '[role="slider"], input[type="range"]';
const TURNED_ON =
  '[aria-checked="true"], [aria-pressed="true"], [aria-selected="true"]:not([aria-checked]), [aria-current="true"], [data-state="checked"], :checked, .selected, .is-selected';
const OPENS_MENU = '[aria-haspopup]:not([aria-haspopup="false"]), [aria-expanded]';

/** @type {WeakSet<Element> | undefined} What showed before the picker was pressed. */
let shownBeforePicker;

/** @param {Element} element */
const aroundTheChat = (element) => !closest(element, anyOf("row", "prompt", "reply", "sidebar"));

function findPicker() {
  const known = bestMatches("model_picker", (element) => !closest(element, anyOf("row")) && hasSize(element))[0];
  if (known) return known;
  const controls = displayedMatches(`${CONTROLS}, select, [role="combobox"]`).filter(
    (control) => aroundTheChat(control) && !closest(control, '[role="menu"], [role="listbox"], [role="dialog"]'),
  );
  const menus = controls.filter((control) => control.matches(`${OPENS_MENU}, select`));
  /** @param {Element} control */
  const saysModel = (control) =>
    LABELS.picker.test(`${control.getAttribute("aria-label")} ${control.getAttribute("name")} ${codeNameOf(control)}`) &&
    !LABELS.stop.test(nameOf(control));
  /** @param {Element} control */
  const showsModel = (control) => profile.models.some((name) => labelOf(control).split(" ").includes(name));
  return [menus.filter(saysModel), controls.filter(saysModel), menus.filter(showsModel)].find((found) => found.length === 1)?.[0];
}

/** @param {Element} element */
function turnedOn(element) {
  const on = `${TURNED_ON}, ${anyOf("switched_on")}`;
  return element.matches(on) || displayedMatches(`${on}, [fonticon^="check"]`, element).length > 0;
}

/**
 * An entry's first line is its name. A description or a badge follows it.
 * @param {Element} element
 */
function entryName(element) {
  const marked = displayedMatches(anyOf("model_name"), element)[0];
  if (marked) return labelOf(marked);
  const nodes = textNodes(element, (inner) => inner.matches('.sr-only, [aria-hidden="true"], mat-icon') || !displayed(inner)).filter(
    (node) => /[\p{L}\p{N}]/u.test(node.data) && !/^(new|beta)$/i.test(node.data.trim()),
  );
  const line = nodes.filter((node, i) => parentOf(node) === parentOf(nodes[0]) || (i === 1 && /^[\d.\s]+$/.test(node.data)));
  const name = line.map((node) => node.data.trim()).join(" ");
  return name.replace(/^[✓✔\s]+|[✓✔🔒\s]+$/gu, "") || (element.getAttribute("aria-label") ?? "");
}

/** The model that the page says it will use: in the words shown, and in those for a screen reader. */
export function currentModel() {
  const picker = findPicker();
  if (picker instanceof HTMLSelectElement) return { shown: picker.selectedOptions[0]?.text ?? "" };
  const chosen = displayedMatches(anyOf("model_choice")).find(turnedOn);
  const marked = displayedMatches(anyOf("model_name"), picker).find((element) => picker || aroundTheChat(element)) ?? picker;
  return { shown: chosen ? entryName(chosen) : marked ? labelOf(marked) : "", spoken: picker?.getAttribute("aria-label") ?? "" };
}

/** @param {Element} element */
const cameWithMenu = (element) => shownBeforePicker !== undefined && !shownBeforePicker.has(element) && aroundTheChat(element);

function menuEntries() {
  const picker = findPicker();
  if (picker instanceof HTMLSelectElement) return [...picker.options];
  const standing = displayedMatches(anyOf("model_choice"));
  if (standing.length > 0) return standing;
  const fresh = (/** @type {string} */ selector) =>
    displayedMatches(selector).filter((element) => cameWithMenu(element) && element !== picker && hasSize(element));
  const marked = fresh(`${MENU_ROLES}, ${anyOf("model_entry", "model_more")}`);
  const plain = marked.length > 0 ? [] : fresh(`:is([role="menu"], [role="listbox"], [popover]) :is(${CONTROLS}, li)`);
  return [...marked, ...plain].filter(
    (entry, _, all) =>
      !all.some((other) => other !== entry && encloses(other, entry) && entryName(other) === entryName(entry)) &&
      !(LABELS.thinkingSwitch.test(nameOf(entry)) && (entry.matches(SWITCHES) || queryAll(SWITCHES, entry).length > 0)),
  );
}

/** The switch, and the part of it that a person would press. */
function thinkingSwitch() {
  const known = bestMatches("thinking_switch", aroundTheChat)[0];
  if (known) return { control: known, face: known };
  for (const control of queryAll(SWITCHES).filter(aroundTheChat)) {
    const holder = closest(control, `label, ${MENU_ROLES}`) ?? (nameOf(control) ? control : (parentOf(control) ?? control));
    const face = displayed(control) && hasSize(control) ? control : holder;
    const name = `${nameOf(control)} ${nameOf(holder)}`;
    if (displayed(face) && name.length < 200 && LABELS.thinkingSwitch.test(name))
      return { control, face: holder.matches(MENU_ROLES) && face !== control ? holder : face };
  }
  return undefined;
}

const effortSlider = () => displayedMatches(SLIDERS).find(cameWithMenu);

/** @param {Element} entry */
function describeEntry(entry) {
  const reveals = entry.matches(anyOf("model_more"));
  // What reveals the models may be called after whichever is current.
  const name = reveals ? "…" : entry instanceof HTMLOptionElement ? entry.text : entryName(entry);
  const { x, y } = entry.getBoundingClientRect();
  return {
    name,
    checked: turnedOn(entry),
    locked:
      switchedOff(entry) ||
      entry.matches('[disabled], [data-disabled]:not([data-disabled="false"]), [data-locked]:not([data-locked="false"])') ||
      LABELS.locked.test(nameOf(entry)),
    opens: reveals || entry.matches(OPENS_MENU) || LABELS.submenu.test(name),
    levels: !reveals && LABELS.thinkingSwitch.test(name),
    place: `${Math.round(x)},${Math.round(y)}`,
  };
}

export function pickerState() {
  const [picker, entries, toggle, slider] = [findPicker(), menuEntries(), thinkingSwitch(), effortSlider()];
  const standing = picker instanceof HTMLSelectElement || displayedMatches(anyOf("model_choice")).length > 0;
  const inMenu = [...(standing ? [] : entries), ...(slider ? [slider] : [])];
  /** @param {string} aria @param {string} native */
  const level = (aria, native) =>
    Number(slider?.getAttribute(aria) ?? (slider instanceof HTMLInputElement ? Reflect.get(slider, native) : 0));
  return {
    current: currentModel(),
    picker: picker !== undefined,
    standing,
    open: inMenu.length > 0,
    entries: entries.map(describeEntry),
    switch: toggle && { name: nameOf(toggle.face), on: turnedOn(toggle.control), locked: switchedOff(toggle.control) },
    slider: slider && {
      now: level("aria-valuenow", "value"),
      least: level("aria-valuemin", "min"),
      name: slider.getAttribute("aria-valuetext") ?? "",
    },
    dialog: displayedMatches(anyOf("notice"))
      .filter((notice) => cameWithMenu(notice) && !inMenu.some((entry) => encloses(notice, entry)))
      .map((notice) => (wordsOf(notice) || labelOf(notice)).slice(0, 300))
      .join(" "),
  };
}

/** Notes what shows while the menu is closed, so that what comes with it can be told apart. */
export function noteMenuClosed() {
  shownBeforePicker = new WeakSet(
    displayedMatches(`${CONTROLS}, li, select, ${MENU_ROLES}, ${SLIDERS}, ${anyOf("model_entry", "model_more", "notice")}`),
  );
}

/** Whether the picker's menu was left open, or a dialog such as a promotion covers it. */
export function pickerObstructed() {
  const picker = findPicker();
  return picker !== undefined && (picker.getAttribute("aria-expanded") === "true" || !clickPoint(picker));
}

export const pickerPoint = () => clickPoint(findPicker());
export const switchPoint = () => clickPoint(thinkingSwitch()?.face);

/**
 * Where to click an entry. An option of a native list is chosen at once, since no click reaches it.
 * @param {string} name
 */
export function entryPoint(name) {
  const entry = menuEntries().findLast((element) => describeEntry(element).name === name);
  if (!(entry instanceof HTMLOptionElement)) return clickPoint(entry);
  entry.selected = true;
  for (const type of ["input", "change"]) entry.closest("select")?.dispatchEvent(new Event(type, { bubbles: true }));
  return null;
}

export function focusSlider() {
  const slider = effortSlider();
  if (slider instanceof HTMLElement) slider.focus();
  return slider?.matches(":focus-within") ?? false;
}
