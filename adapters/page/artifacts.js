// Documents that a site keeps beside a reply: a card in the turn, and the text in a panel outside it.

import { findComposer } from "./composer.js";
import { anyOf, bestMatches, CONTROLS, clickPoint, displayed, displayedMatches, EDITABLE, fingerprint, textNodes } from "./dom.js";
import { escapeHTML, htmlOf } from "./markup.js";
import { closest, encloses, lineage, outermost, queryAll, textOf } from "./tree.js";

/** @typedef {import("./turn.js").Turn} Turn */

const PANELS = 'aside, [role="complementary"], [role="region"], [data-testid*="artifact"], [class*="artifact"], [id*="artifact"]';

/** The panel's text when the prompt was sent, which is an earlier reply's. */
let panelAtSend = "";

export function notePanel() {
  const panel = knownPanel();
  panelAtSend = panel ? fingerprint(textOf(panel)) : "";
}

/** @param {Element} card */
function cardTitle(card) {
  const words = textNodes(card, (inner) => inner.matches('[aria-hidden="true"], [hidden]'))[0]?.data.trim();
  const titled = card.matches("iframe") ? card : queryAll("[title]", card)[0];
  return (titled?.getAttribute("title") || words || card.getAttribute("title") || "untitled").replace(/\s+/g, " ");
}

/** @param {Turn} turn */
function cardsOf(turn) {
  const selector = `${anyOf("card")}, iframe`;
  const parts = turn.parts.filter((part) => turn.rows.length === 0 || turn.rows.some((row) => encloses(row, part)));
  const cards = outermost(parts.flatMap((part) => (part.matches(selector) ? [part] : displayedMatches(selector, part))));
  return [...new Map(cards.map((card) => [cardTitle(card), card]))];
}

/**
 * A document's content. Source code is given as text, less the line numbers drawn beside it.
 * @param {Element} holder
 */
function documentContent(holder) {
  if (holder instanceof HTMLIFrameElement) {
    // Another origin's frame has no document for us.
    return { html: holder.contentDocument?.body?.innerHTML ?? "" };
  }
  const [code, more] = outermost(queryAll("code", holder));
  const prose = queryAll("p, li, h1, h2, h3, table", holder).length > 0;
  if (!code || more || prose) return { html: holder.matches(EDITABLE) ? holder.innerHTML : htmlOf(holder) };
  const copy = /** @type {Element} */ (code.cloneNode(true));
  for (const number of copy.querySelectorAll('.linenumber, [class*="line-number"]')) number.remove();
  const whole = copy.textContent ?? "";
  const lined = !whole.includes("\n") && [...code.children].every((line) => getComputedStyle(line).display !== "inline");
  const text = lined && copy.children.length > 1 ? [...copy.children].map((line) => line.textContent).join("\n") : whole;
  if (code.matches(".language-markdown, .language-md")) return { text };
  return { html: `<pre><code class="${escapeHTML(code.className)}">${escapeHTML(text)}</code></pre>` };
}

/** @param {Turn} turn */
export function artifactsOf(turn) {
  return cardsOf(turn).map(([title, card]) => ({
    title,
    opens: card.matches(anyOf("artifact_card")),
    ...(card.matches("iframe") ? documentContent(card) : {}),
  }));
}

/**
 * @param {Turn} turn
 * @param {string} title
 */
export function cardPoint(turn, title) {
  const card = cardsOf(turn).find(([name]) => name === title)?.[1];
  // The card's own buttons download it, so aim at its title.
  const words = card && textNodes(card, (inner) => !displayed(inner)).find((node) => node.data.trim() === title);
  return clickPoint(words?.parentElement ?? card);
}

/** @param {Element} element */
const outsideTranscript = (element) => !closest(element, anyOf("row", "reply", "prompt", "sidebar"));
const knownPanel = () => bestMatches("artifact_text", outsideTranscript).at(-1);

/**
 * The document that is open beside the conversation, if one is.
 * @param {string} title
 */
export function panelState(title) {
  const composer = findComposer();
  /** @param {Element} element */
  const apart = (element) => !(composer && encloses(element, composer)) && !element.querySelector(anyOf("row", "prompt"));
  /** @param {Element} panel */
  const titled = (panel) =>
    textNodes(panel, (inner) => inner.matches(anyOf("card"))).some((node) => node.data.trim().toLowerCase() === title.toLowerCase()) ||
    queryAll("iframe", panel).some((frame) => frame.getAttribute("title") === title);
  const known = knownPanel();
  const panel = known
    ? lineage(known).findLast(apart)
    : displayedMatches(PANELS).find((element) => outsideTranscript(element) && apart(element) && titled(element));
  const holder = known ?? (panel && contentOfPanel(panel));
  if (!holder) return null;
  const id = fingerprint(holder.matches("iframe") ? holder.outerHTML : textOf(holder));
  return {
    id,
    stale: id === panelAtSend,
    titled: panel !== undefined && titled(panel),
    busy: holder.matches('[aria-busy="true"]'),
    ...documentContent(holder),
  };
}

/** @param {Element} panel */
function contentOfPanel(panel) {
  const blocks = outermost(displayedMatches("iframe, p, pre, code, ul, ol, table", panel)).filter((block) => !closest(block, CONTROLS));
  const frame = blocks.find((block) => block.matches("iframe"));
  return (
    frame ?? lineage(blocks[0] ?? null).find((ancestor) => !ancestor.matches("code") && blocks.every((block) => encloses(ancestor, block)))
  );
}
