// Building markup. In a template, ref="name" hands an element to the engine and is then removed.

import { rehook, wrap } from "./redesign.js";

export class Markup {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
  }
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function sourceOf(value) {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(sourceOf).join("");
  if (value === undefined) return "";
  return String(value).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Values are escaped. The template's own line breaks go, since no site indents its markup.
 * @param {TemplateStringsArray} strings
 * @param {...unknown} values
 */
export function html(strings, ...values) {
  return new Markup(strings.map((text, i) => text.replace(/\n\s*/g, "") + sourceOf(values[i])).join(""));
}

/**
 * @param {unknown} condition
 * @param {Markup | Markup[] | string} content
 */
export const when = (condition, content) => (condition ? content : undefined);

/** @param {string} path */
export const icon = (path) => html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"></path></svg>`;

/**
 * @param {string} tex
 * @param {boolean} display
 */
export function katex(tex, display) {
  const formula = html`<span class="katex"><span class="katex-mathml"><math display="${display ? "block" : "inline"}"><semantics><mrow><mi>x</mi></mrow>
    <annotation encoding="application/x-tex">${tex}</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">drawn formula</span></span>`;
  return display ? html`<span class="katex-display">${formula}</span>` : formula;
}

export const PICTURE = "data:image/gif;base64,R0lGODlhAQABAIAAAAUEBAAAACwAAAAAAQABAAACAkQBADs=";

/** @param {Markup | undefined} markup */
export function build(markup) {
  const template = document.createElement("template");
  template.innerHTML = markup?.source ?? "";
  /** @type {Record<string, HTMLElement | undefined>} */
  const refs = {};
  for (const element of template.content.querySelectorAll("*")) {
    const name = element.getAttribute("ref");
    const kind = `${element.localName} ${element.classList[0]} ${element.getAttributeNames()}`;
    // The page's own frame is laid out by position, and code keeps its lines.
    const wrappable =
      element.matches("div, section") && !element.matches('main > *, pre *, [ref="above"], [ref="scroller"], [ref="content"]');
    element.removeAttribute("ref");
    const drawn = element instanceof HTMLElement || element.matches("path, g") ? rehook(element) : element;
    if (name && drawn instanceof HTMLElement) refs[name] = drawn;
    if (wrappable) wrap(drawn, kind);
  }
  return { nodes: [...template.content.childNodes], refs };
}
