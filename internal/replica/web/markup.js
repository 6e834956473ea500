// Building markup. In a template, ref="name" hands an element to the engine and is then removed.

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

/** @type {import("./types.js").Boot} */
export const boot = JSON.parse(document.querySelector('script[type="application/json"]')?.textContent ?? "");

/** @type {Record<string, string>} */
const JAPANESE = { Send: "送信", Stop: "応答を中止", Copy: "コピーする", Thinking: "思考中", Continue: "続きを生成", Retry: "やり直す" };

/**
 * A label in the page's language.
 * @param {string} english
 */
export const label = (english) => (boot.conditions.japanese ? (JAPANESE[english.split(" ")[0]] ?? "操作") : english);

/** @param {string} path */
export const icon = (path) => html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"></path></svg>`;

/**
 * @param {string} tex
 * @param {boolean} display
 */
export function katex(tex, display) {
  const formula = html`<span class="katex"><span class="katex-mathml"><math><semantics><mrow><mi>x</mi></mrow>
    <annotation encoding="application/x-tex">${tex}</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">drawn formula</span></span>`;
  return display ? html`<span class="katex-display">${formula}</span>` : formula;
}

export const PICTURE = "data:image/gif;base64,R0lGODlhAQABAIAAAAUEBAAAACwAAAAAAQABAAACAkQBADs=";

/** @param {Element} element */
export function unhook(element) {
  if (!boot.conditions.unhooked) return;
  for (const name of element.getAttributeNames()) {
    const styled = element.matches(".sr-only, .cdk-visually-hidden, .ql-clipboard");
    if (name.startsWith("data-") || name === "id" || name === "name" || (name === "class" && !styled)) element.removeAttribute(name);
  }
}

/** @param {Markup | undefined} markup */
export function build(markup) {
  const template = document.createElement("template");
  template.innerHTML = markup?.source ?? "";
  /** @type {Record<string, HTMLElement | undefined>} */
  const refs = {};
  for (const element of template.content.querySelectorAll("*")) {
    const name = element.getAttribute("ref");
    if (name && element instanceof HTMLElement) refs[name] = element;
    element.removeAttribute("ref");
    unhook(element);
  }
  return { nodes: [...template.content.childNodes], refs };
}
