// Message boxes that are an <input>. Sign-in forms are made of the same element, so it takes more to trust one.

import { displayedMatches } from "./dom.js";
import { codeNameOf, LABELS, nameOf } from "./labels.js";

const ONE_LINE = 'input:not([type], [list], [role="combobox"]), input[type="text" i]:not([list], [role="combobox"])';
const TYPED_IN = `${ONE_LINE}, input:is([type="email" i], [type="password" i], [type="tel" i], [type="number" i])`;

/** @type {RegExp} */
const SECRET_NAME = /** @type {any} */ (globalThis).parleySecretName;

/** @param {HTMLInputElement} box */
const wordsAbout = (box) =>
  [nameOf(box), codeNameOf(box), box.name, ...[...(box.labels ?? [])].map((label) => label.textContent)].join(" ");

/** @param {Element} box */
function asksForSomethingElse(box) {
  if (!(box instanceof HTMLInputElement)) return true;
  const words = wordsAbout(box);
  const filledIn = !["", "on", "off"].includes(box.autocomplete);
  const oneOfSeveral = box.form !== null && displayedMatches(TYPED_IN, box.form).length > 1;
  return filledIn || oneOfSeveral || SECRET_NAME.test(words) || (LABELS.otherField.test(words) && !LABELS.message.test(nameOf(box)));
}

export const oneLineBoxes = () => displayedMatches(ONE_LINE).filter((box) => !asksForSomethingElse(box));

/**
 * Whether a box, or a control beside it, says that it is for messages.
 * @param {Element} box
 * @param {Element[]} controls
 */
export function saysMessage(box, controls) {
  const words = box instanceof HTMLInputElement ? wordsAbout(box) : "";
  // Any form has a Submit.
  const sends = controls.some((control) => LABELS.send.test(`${nameOf(control)} ${codeNameOf(control)}`.replace(/submit|提交/gi, "")));
  return sends || LABELS.message.test(words) || /\b(chat|msg)/i.test(words);
}
