// Suggesting members after an @. The server alone decides what a mention is.

import { byId, create } from "./dom.js";
import { t } from "./language.js";

const box = byId("draft", HTMLTextAreaElement);
const list = byId("suggestions");
const EVERYONE = ["all", "everyone", "所有人"];
const TYPED_MENTION = /(?:^|[^\w.+-])([@＠]([^@＠\n]{0,60}))$/;

/** @type {{ name: string, detail: string }[]} */
let choices = [];
let selected = 0;
let mentionStart = 0;

/** @param {string} text */
const fold = (text) => text.normalize("NFKC").toLowerCase();

const members = () =>
  [...byId("members").querySelectorAll("[data-name]")].map((member) => ({
    name: member.getAttribute("data-name") ?? "",
    detail: member.getAttribute("data-site-title") ?? "",
  }));

/** Warns of a draft that opens with a misspelt name, which would go to other members. */
export function checkAddress() {
  const opening = box.value.slice(0, 80).trimStart();
  const [, word] = /^[@＠]([^\s,:，：]+)[\s,:，：]/.exec(opening) ?? [];
  const typed = fold(opening.slice(1));
  const names = word ? [...EVERYONE, ...members().map(({ name }) => fold(name))] : [];
  const known = names.some(
    (name) => name.startsWith(typed) || (typed.startsWith(name) && !/^[a-z\d]{2}/.test(typed.slice(name.length - 1))),
  );
  const warning = word && !known ? t("No member is called %s.", `@${word}`) : "";
  if (byId("misaddressed").textContent !== warning) byId("misaddressed").textContent = warning;
  byId("composer").classList.toggle("has-address", known);
}

export function updateSuggestions() {
  const caret = box.selectionStart;
  const typed = TYPED_MENTION.exec(box.value.slice(Math.max(0, caret - 64), caret));
  choices = typed ? [{ name: "all", detail: t("Everyone") }, ...members()].filter(({ name }) => fold(name).startsWith(fold(typed[2]))) : [];
  mentionStart = caret - (typed?.[1].length ?? 0);
  selected = 0;
  draw();
}

export function closeSuggestions() {
  choices = [];
  draw();
}

function draw() {
  const options = choices.map(({ name, detail }, i) => {
    const attributes = { id: `suggestion-${i}`, role: "option", "aria-selected": String(i === selected) };
    const option = create("li", attributes, `@${name}`, create("span", { class: "muted" }, detail === name ? "" : detail));
    option.onmousedown = (event) => {
      event.preventDefault();
      choose(i);
    };
    return option;
  });
  list.replaceChildren(...options);
  list.hidden = choices.length === 0;
  options[selected]?.scrollIntoView({ block: "nearest" });
  box.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
}

/** @param {number} index */
function choose(index) {
  box.setRangeText(`@${choices[index].name} `, mentionStart, box.selectionStart, "end");
  box.dispatchEvent(new Event("input"));
  closeSuggestions();
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether the key was for the suggestions.
 */
export function handleSuggestionKey({ key, shiftKey }) {
  if (choices.length === 0) return false;
  if (key === "ArrowDown" || key === "ArrowUp") {
    selected = (selected + (key === "ArrowDown" ? 1 : choices.length - 1)) % choices.length;
    draw();
  } else if ((key === "Enter" || key === "Tab") && !shiftKey) choose(selected);
  else if (key === "Escape") closeSuggestions();
  else {
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) closeSuggestions();
    return false;
  }
  return true;
}

box.onblur = closeSuggestions;
box.onclick = closeSuggestions;
