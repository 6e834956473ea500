// Pieces that several stand-ins draw alike.

import { build, html, when } from "../markup.js";
import { label } from "../redesign.js";

/** @typedef {import("../markup.js").Markup} Markup */

/** @param {string} language */
export const displayName = (language) => (language ? language[0].toUpperCase() + language.slice(1) : "");

/** @param {import("../types.js").Chip} file A picture shows as a thumbnail, with no name. */
export const chipFace = ({ name, thumbnail, failure }) =>
  html`${thumbnail ? html`<img alt="" width="48" height="48" src="${thumbnail}">` : name}${when(failure, html`<span>${failure}</span>`)}`;

/** @param {import("../types.js").Chip} file */
export const chipContent = (file) =>
  html`${chipFace(file)}${when(file.uploading, html`<span role="progressbar">…</span>`)}<button type="button" ref="remove" aria-label="${label("Remove file")}"></button>`;

/** @param {string} markdown */
export const writeText = (markdown) => void navigator.clipboard.writeText(markdown);

/** @param {string} markdown */
export const writeItem = (markdown) =>
  void navigator.clipboard.write([new ClipboardItem({ "text/plain": new Blob([markdown], { type: "text/plain" }) })]);

/**
 * Puts each match's content in other markup, whose ref is "content".
 * @param {HTMLElement} block
 * @param {string} selector
 * @param {(element: Element) => Markup} markupFor
 */
export function redraw(block, selector, markupFor) {
  for (const element of block.querySelectorAll(selector)) {
    const { nodes, refs } = build(markupFor(element));
    refs.content?.append(...element.childNodes);
    element.replaceWith(...nodes);
  }
}

/** Inline code, whichever markup the site's code blocks have. */
export const INLINE_CODE = ":is(p, li, td, th, strong, em, a) > code";

/**
 * @param {HTMLElement} block
 * @param {(text: string) => Markup | Markup[]} markupFor
 */
export function wrapText(block, markupFor) {
  for (const holder of block.querySelectorAll("p, li")) {
    for (const node of [...holder.childNodes]) {
      if (node instanceof Text && node.data.trim()) node.replaceWith(...build(html`${markupFor(node.data)}`).nodes);
    }
  }
}
