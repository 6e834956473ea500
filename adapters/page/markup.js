// An answer's HTML, with what only the live page knows written into it: shadow content, hidden text, and what styles mean.

import { anyOf, CONTROLS, fingerprint, profile, wordsOf } from "./dom.js";
import { headerOf, isCodeBlock, onlyEmbedded, onlyFrames, wrapperOf } from "./embeds.js";
import { PROSE } from "./generic-prompt.js";
import { offstage } from "./looks.js";
import { childrenOf, closest, elementsIn, encloses, parentOf, queryAll, textOf } from "./tree.js";

const EMPTY_TAGS = "br, hr, img, input, col, wbr";

/** @param {string} text */
export const escapeHTML = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const LONGEST_INLINE_PICTURE = 2000;

/**
 * What a reply's text calls a picture. One that is written into the page gets a short name.
 * @param {Element} image
 */
export function addressOf(image) {
  const source = image.getAttribute("src") ?? "";
  return source.startsWith("data:") && source.length > LONGEST_INLINE_PICTURE ? `picture:${fingerprint(source)}` : source;
}

/**
 * An element's HTML, with what its ancestors say about it.
 * @param {Element} element
 */
export function htmlOf(element) {
  const parent = parentOf(element);
  const understood = anyOf("code_block", "card", "diagram", "citation", "drop", "inline_code", "display_math");
  const kept = [understood, "math, .katex", ...profile.mathAttributes.map((name) => `[${name}]`)].join(", ");
  const html = write(element, kept, parent ? getComputedStyle(parent) : undefined, parent !== null && closest(parent, PROSE) !== null);
  return parent && closest(parent, anyOf("lowered_headings")) ? `<div data-parley-lowered>${html}</div>` : html;
}

/**
 * @param {Node} node
 * @param {string} kept What the profile explains, and so goes as it is.
 * @param {CSSStyleDeclaration | undefined} around
 * @param {boolean} inProse
 * @returns {string}
 */
function write(node, kept, around, inProse) {
  if (!(node instanceof Element)) return escapeHTML(textOf(node));
  if (node.matches("script, style, svg") && !node.matches(kept)) return "";
  // A pre that holds its own header needs reading unless its code is marked.
  const headed = node.matches("pre") && queryAll(CONTROLS, node).length > 0 && queryAll("code, .cm-content", node).length === 0;
  if (headed) return codeBlock(node, node);
  if (node.matches(kept)) return node.outerHTML;
  const style = getComputedStyle(node);
  // KaTeX keeps its source out of sight.
  if (style.display === "none" || offstage(node, style)) return node.querySelector("math")?.outerHTML ?? "";

  const [content, more] = isCodeBlock(node) ? [node] : node.matches(PROSE) || style.display === "inline" ? [] : onlyEmbedded(node);
  if (content && !more && !content.matches(kept) && (!inProse || encloses(wrapperOf(content), node)) && !content.matches("math")) {
    if (isCodeBlock(content) && encloses(wrapperOf(content), node)) return codeBlock(node, content);
    if (content.matches("table") && onlyFrames(node, content) && !node.matches(anyOf("answer"))) return write(content, kept, style, true);
  }
  const name = node.matches("slot") ? "span" : node.localName;
  const attributes = [...node.attributes]
    .map((attribute) => ` ${attribute.name}="${escapeHTML(attribute.name === "src" ? addressOf(node) : attribute.value)}"`)
    .join("");
  if (node.matches(EMPTY_TAGS)) return `<${name}${attributes}>`;
  const inner = childrenOf(node).map((child) => write(child, kept, style, inProse || node.matches(PROSE)));
  const meaning = name === "span" && around && inProse && !node.matches(anyOf("bold", "italic")) ? meaningOf(style, around) : "";
  return `<${name}${attributes}>${meaning ? `<${meaning}>${inner.join("")}</${meaning}>` : inner.join("")}</${name}>`;
}

/**
 * The tag that a styled span stands for, if any.
 * @param {CSSStyleDeclaration} style
 * @param {CSSStyleDeclaration} around
 */
function meaningOf(style, around) {
  if (/mono/i.test(style.fontFamily) && !/mono/i.test(around.fontFamily)) return "code";
  if (Number(style.fontWeight) >= 600 && Number(around.fontWeight) < 600) return "strong";
  return style.fontStyle === "italic" && around.fontStyle !== "italic" ? "em" : "";
}

/**
 * @param {Element} wrapper
 * @param {Element} block
 */
function codeBlock(wrapper, block) {
  let source = queryAll("code", block)[0] ?? block;
  // With no code element, the code is what follows the header's buttons.
  while (!source.matches("code") && queryAll(CONTROLS, source).length > 0) {
    const last = elementsIn(source).findLast((child) => wordsOf(child) !== "");
    if (!last || last.matches(CONTROLS) || childrenOf(source).some((node) => node instanceof Text && node.data.trim())) break;
    source = last;
  }
  const declared = [source, block, wrapper].map(
    (element) => /\blang(?:uage)?-(\S+)/.exec(element.className)?.[1] ?? element.getAttribute("data-language"),
  );
  const header = headerOf(wrapper, source);
  const language = declared.find(Boolean) ?? (header.includes(" ") ? "" : header);
  return `<pre><code class="language-${escapeHTML(language)}">${source.innerHTML}</code></pre>`;
}

/**
 * The text of a reply that a page shows as it was written, with no markup.
 * @param {Element} element
 */
export function plainTextOf(element) {
  const plain = !element.matches(`${PROSE}, img`) && queryAll(`:not(br, span, time, svg, svg *, ${CONTROLS})`, element).length === 0;
  if (!plain || element.matches(anyOf("card", "media", "display_math", "code_block")) || element.matches("[data-math]")) return undefined;
  /** @param {Node} node @returns {string} */
  const read = (node) => {
    if (!(node instanceof Element)) return textOf(node);
    if (node.matches("br")) return "\n";
    return node.matches(`time, svg, [aria-hidden="true"], ${CONTROLS}`) || !node.checkVisibility()
      ? ""
      : childrenOf(node).map(read).join("");
  };
  return read(element).trim() || undefined;
}
