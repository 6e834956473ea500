// Asking about the page beside the side panel: what will be sent, and what follow-ups keep.

import { api, current } from "./api.js";
import { attach, attached } from "./attach.js";
import { byId, create, messageOf, toast } from "./dom.js";
import { onHandOver } from "./handover.js";
import { t } from "./language.js";

/** @typedef {import("./handover.js").HandOver} HandOver */
/** @typedef {{ url: string, title: string, content: string, truncated: boolean, selection: boolean }} Page */
/** @typedef {{ id: string, title: string, url?: string }} Kept */

const DEFAULT_CHARS = 8000;
const MOST_CHARS = 50_000;
const MOST_TITLE_CHARS = 120;

/** @type {Page | undefined} It is held in memory only, and goes to whichever room is open. */
let page;
let reading = 0;
let sendAll = false;
let previewOpen = false;
/** @type {Map<string, Kept>} For temporary rooms, which must not reach the disk. */
const unstored = new Map();

const card = create("div", { id: "page", class: "page-card", role: "group", "aria-label": t("Attached page") });
/** The latest screenshot, shown for as long as it is attached. */
const picture = new Image();
const pictureFrame = create("div", { id: "screenshot", class: "page-picture", tabindex: "0" }, picture);
byId("draft").before(pictureFrame, card);

const changed = () => byId("composer").dispatchEvent(new Event("attachments"));
/** @param {string} room */
const keptKey = (room) => `parley.page.${room}`;
/** @returns {Kept | null} */
const kept = () => unstored.get(current.room) ?? JSON.parse(localStorage.getItem(keptKey(current.room)) ?? "null");

/** @param {string} room */
export function forgetPage(room) {
  unstored.delete(room);
  localStorage.removeItem(keptKey(room));
}

export const readingPage = () => reading > 0;
export const hasPage = () => page !== undefined;

/** @param {Page} page */
const titleOf = ({ title, url }) => [...(title || url).replace(/[\s\p{C}]+/gu, " ").trim()].slice(0, MOST_TITLE_CHARS).join("").trim();

/** Exactly the text that is sent. @param {Page} page */
function textOf({ content, truncated, selection }) {
  const characters = [...content];
  const cut = !selection && !sendAll && characters.length > DEFAULT_CHARS;
  const text = cut ? characters.slice(0, DEFAULT_CHARS).join("") : content;
  return (
    (selection ? "[The user selected this part of the page.]\n\n" : "") +
    text +
    (cut || truncated ? "\n\n[The rest was left out for length.]" : "")
  );
}

/**
 * Adds the page to a post, and returns what to call with the stored message's id.
 * @param {Record<string, any>} post
 * @returns {(id: string) => void}
 */
export function addPageTo(post) {
  const [sent, { room, temporary }] = [page, current];
  if (!sent) {
    post.keep_page = kept()?.id;
    return () => {};
  }
  post.files = [{ name: titleOf(sent), url: sent.url, text: textOf(sent) }, ...(post.files ?? [])];
  post.runner = post.runner_input = undefined;
  return (id) => {
    if (page === sent) page = undefined;
    const keep = { id, title: titleOf(sent), url: sent.url };
    if (temporary) unstored.set(room, keep);
    else localStorage.setItem(keptKey(room), JSON.stringify(keep));
  };
}

/** @param {string} label @param {() => void} act */
function removeButton(label, act) {
  const button = create("button", { type: "button", class: "page-remove", "aria-label": label, title: label }, "✕");
  button.onclick = () => {
    act();
    changed();
    byId("draft").focus();
  };
  return button;
}

/** @param {Page} shown */
function preview(shown) {
  const all = [...shown.content].length;
  const long = !shown.selection && all > DEFAULT_CHARS;
  const count = (long && !sendAll ? DEFAULT_CHARS : all).toLocaleString();
  let size = shown.selection ? t("Selection, %s characters", count) : t("Page, %s characters", count);
  if (shown.truncated || (long && !sendAll)) size = t("The first %s characters", count);
  const text = create("pre", { tabindex: "0" }, `${shown.url}\n\n${textOf(shown)}`);
  const details = create(
    "details",
    previewOpen ? { open: "" } : {},
    create("summary", {}, `${size} · ${t("See what will be sent")}`),
    text,
  );
  details.ontoggle = () => {
    previewOpen = details.hasAttribute("open");
  };
  if (!long) return [details];
  const more = create("input", sendAll ? { type: "checkbox", checked: "" } : { type: "checkbox" });
  more.onchange = () => {
    sendAll = !sendAll;
    changed();
    card.querySelector("input")?.focus();
  };
  return [details, create("label", {}, more, t("Send %s characters", all.toLocaleString()))];
}

/** @type {unknown[]} */
let drawn = [];

export function drawPage() {
  pictureFrame.hidden = !attached().some(({ name }) => name === picture.alt);
  const earlier = kept();
  const state = [reading, page, sendAll, earlier?.id];
  if (state.every((part, i) => part === drawn[i])) return;
  drawn = state;
  card.hidden = !reading && !page && !earlier;
  if (reading) card.replaceChildren(create("span", { role: "status" }, t("Reading…")));
  else if (page) {
    const remove = removeButton(t("Remove this page"), () => {
      page = undefined;
    });
    card.replaceChildren(create("strong", {}, titleOf(page)), remove, ...preview(page));
  } else if (earlier) {
    const remove = removeButton(t("Stop giving this page to other members"), () => forgetPage(current.room));
    card.replaceChildren(create("span", {}, t("Follow-ups keep “%s”", earlier.title)), remove);
  }
}

/** @param {() => Promise<void>} read */
async function whileReading(read) {
  reading++;
  changed();
  await read().catch((error) => toast(messageOf(error)));
  reading--;
  changed();
  byId("draft").focus();
}

/** Chrome's own copy of a selection stands in where the page has none to give, as in a PDF. @param {HandOver} handOver */
async function takePage({ tab, title = "", url = "", selection }) {
  /** @type {Page | undefined} */
  let read;
  try {
    if (tab) read = await api("POST", `/tabs/${tab}/read`, { max_chars: MOST_CHARS });
  } catch (error) {
    if (!selection) throw error;
  }
  if (selection && !read?.selection) {
    const characters = [...selection];
    read = {
      url: url || "about:blank",
      title,
      content: characters.slice(0, MOST_CHARS).join(""),
      truncated: characters.length > MOST_CHARS,
      selection: true,
    };
  }
  if (!read?.content) throw new Error(t("This page shows no text. Attach a screenshot instead."));
  [page, sendAll] = [read, false];
  if (!current.room) toast(t("The page is attached. Open a room to ask about it."));
}

/** The page's text comes too, for members that take no pictures, unless a page is attached or this one is kept. @param {HandOver} handOver */
async function takeScreenshot({ tab, purpose, url = "" }) {
  const withPage = !page && kept()?.url !== url;
  const shot = await api("POST", `/tabs/${tab}/screenshot`, { full_page: purpose === "full-screenshot", with_page: withPage });
  if (!current.room) throw new Error(t("Open a room first, then take the screenshot."));
  const bytes = Uint8Array.from(atob(shot.data), (character) => character.charCodeAt(0));
  const time = new Date().toTimeString().slice(0, 8).replaceAll(":", "");
  const file = new File([bytes], `${new URL(url).hostname.replace(/[^\w.-]/g, "")}-${time}.jpg`, { type: "image/jpeg" });
  URL.revokeObjectURL(picture.src);
  Object.assign(picture, { src: URL.createObjectURL(file), alt: file.name });
  if (shot.page) [page, sendAll] = [shot.page, false];
  attach([file]);
  if (shot.truncated) toast(t("The screenshot shows the top %s pixels of the page.", shot.height.toLocaleString()));
}

onHandOver("page", (handOver) => whileReading(() => takePage(handOver)));
onHandOver("screenshot", (handOver) => whileReading(() => takeScreenshot(handOver)));
onHandOver("full-screenshot", (handOver) => whileReading(() => takeScreenshot(handOver)));
