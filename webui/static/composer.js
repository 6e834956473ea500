// The message box: drafts, quotes and sending.

import { api, current } from "./api.js";
import { attached, attaching, detach, drawAttached } from "./attach.js";
import { byId, composing, create, messageOf, toast } from "./dom.js";
import { fieldsFor } from "./files.js";
import { t } from "./language.js";
import { checkAddress, closeSuggestions, handleSuggestionKey, updateSuggestions } from "./mentions.js";
import { addPageTo, drawPage, hasPage, readingPage } from "./page.js";
import { followNewest } from "./patch.js";
import { researchFields, resetResearch } from "./research.js";

/** @typedef {{ id: string, label: string }} Quote */

const form = byId("composer", HTMLFormElement);
const box = byId("draft", HTMLTextAreaElement);
/** @type {Quote[]} */
let quotes = [];
let sending = false;

/** @param {string} room */
const draftKey = (room) => `parley.draft.${room}`;

/** @type {Map<string, string>} Drafts in temporary rooms, which must not reach the disk. */
const unstoredDrafts = new Map();

/** @param {string} room */
export function forgetDraft(room) {
  unstoredDrafts.delete(room);
  localStorage.removeItem(draftKey(room));
}

function saveDraft() {
  const draft = JSON.stringify({ text: box.value, quotes });
  try {
    if (!box.value && quotes.length === 0) forgetDraft(current.room);
    else if (current.temporary) unstoredDrafts.set(current.room, draft);
    else localStorage.setItem(draftKey(current.room), draft);
  } catch {
    toast(t("This draft is too large to survive a reload. Send it, or keep a copy."));
  }
}

function fit() {
  box.style.height = "auto";
  // A hidden box measures nothing.
  if (box.scrollHeight > 0) box.style.height = `${box.scrollHeight}px`;
}

// Fits the box whenever it is shown or its lines wrap anew. Its neighbour is watched, since fitting resizes the box itself.
for (const row of form.querySelectorAll(".composer-row")) new ResizeObserver(fit).observe(row);

function redraw() {
  fit();
  const empty = box.value.trim() === "" && quotes.length + attached().length === 0 && !hasPage();
  byId("send", HTMLButtonElement).disabled = sending || attaching() || readingPage() || empty;
  checkAddress();
  drawPage();
  drawAttached();
  const chips = quotes.map((quote) => {
    const remove = create("button", { type: "button", "aria-label": t("Remove this quote") }, "✕");
    remove.onclick = () => {
      quotes = quotes.filter((other) => other !== quote);
      changed();
    };
    return create("div", { class: "chip" }, create("span", {}, quote.label), remove);
  });
  byId("quotes").replaceChildren(...chips);
}

function changed() {
  saveDraft();
  redraw();
}

/** Shows the current room's draft. */
export function loadDraft() {
  const draft = JSON.parse(unstoredDrafts.get(current.room) ?? localStorage.getItem(draftKey(current.room)) ?? "{}");
  form.hidden = current.room === "";
  form.classList.toggle("temporary", current.temporary);
  box.value = draft.text ?? "";
  quotes = draft.quotes ?? [];
  closeSuggestions();
  resetResearch();
  redraw();
  if (matchMedia("(hover: hover)").matches) box.focus();
}

/** @param {Quote} quote */
export function addQuote(quote) {
  quotes = [...quotes.filter(({ id }) => id !== quote.id), quote];
  changed();
  box.focus();
}

/** @param {string} text */
export function addText(text) {
  box.value += text;
  changed();
  box.focus();
}

/** The draft is cleared only once the server has stored the message. */
async function send() {
  const { room } = current;
  const text = box.value;
  const files = attached();
  if (byId("send", HTMLButtonElement).disabled) return;
  sending = true;
  redraw();
  followNewest();
  try {
    const post = { text, quotes: quotes.map(({ id }) => id), ...fieldsFor(files), ...researchFields() };
    const pageSent = addPageTo(post);
    pageSent((await api("POST", `/rooms/${room}/messages`, post)).message.id);
    detach(room, files);
    forgetDraft(room);
    if (room === current.room) {
      // Keeps whatever was typed while the message was on its way.
      box.value = box.value.startsWith(text) ? box.value.slice(text.length) : box.value;
      quotes = [];
    }
  } catch (error) {
    toast(messageOf(error));
  }
  sending = false;
  changed();
}

form.onsubmit = (event) => {
  event.preventDefault();
  send();
};
form.addEventListener("attachments", redraw);
box.oninput = () => {
  changed();
  updateSuggestions();
};
box.onkeydown = (event) => {
  if (composing(event)) return;
  if (handleSuggestionKey(event)) event.preventDefault();
  else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    send();
  }
};
