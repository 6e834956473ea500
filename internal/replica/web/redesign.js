// A site's redesign, drawn from a seed. It knows the stand-ins' markup and nothing of how Parley reads it.

/** @type {import("./types.js").Boot} */
export const boot = JSON.parse(document.querySelector('script[type="application/json"]')?.textContent ?? "");
const seed = boot.conditions.redesign;

/**
 * A number that is the same whenever this seed is asked about this name.
 * @param {string} name
 */
function draw(name) {
  let hash = 0x811c9dc5;
  for (const character of `${seed} ${name} ${seed}`) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

/**
 * @template T
 * @param {string} name
 * @param {T[]} options The first is how the site was before.
 */
const pick = (name, options) => (seed ? options[draw(name) % options.length] : options[0]);

/** What this seed changes. */
export const design = {
  hooks: seed ? pick("hooks", ["renamed", "gone", "mixed"]) : "kept",
  wrappers: pick("wrappers", [0, 4, 2]),
  wrappedParagraphs: pick("paragraphs", [false, false, false, true]),
  language: pick("language", ["", "reworded", "de", "ja", "fi", "none"]),
  editor: pick("editor", /** @type {const} */ ([undefined, "prosemirror", "tiptap", "quill", "textarea"])),
  shadow: pick("shadow", ["", "", "", "page", "composer", "answer"]),
  paleThinking: pick("pale", [true, true, false]),
  search: pick("search", ["", "header", "sidebar"]),
  titles: pick("titles", ["", "sidebar", "header"]),
  byline: pick("byline", [false, true]),
  suggestions: pick("suggestions", ["", "buttons", "text"]),
  disclaimer: pick("disclaimer", ["", "small", "plain"]),
};

/** @type {Record<string, Record<string, string>>} */
const WORDS = {
  reworded: {
    Send: "Go",
    Submit: "Go",
    Stop: "Hold on",
    Copy: "Take text",
    Thinking: "Mulling",
    Thought: "Mulled it over",
    Search: "Jump to",
  },
  de: { Send: "Senden", Submit: "Senden", Stop: "Anhalten", Copy: "Kopieren", Thinking: "Denkt nach", Search: "Suchen" },
  ja: {
    Send: "送信",
    Stop: "応答を中止",
    Copy: "コピーする",
    Thinking: "思考中",
    Continue: "続きを生成",
    Retry: "やり直す",
    Search: "検索",
  },
  fi: {
    Send: "Lähetä",
    Submit: "Lähetä",
    Stop: "Keskeytä",
    Copy: "Jäljennä",
    Thinking: "Miettii",
    Thought: "Mietti hetken",
    Search: "Hae",
  },
  none: { Thinking: "…", Thought: "3 s" },
};
/** @type {Record<string, string>} */
const OTHER_WORDS = { reworded: "Option", de: "Aktion", ja: "操作", fi: "Toiminto", none: "" };

/**
 * A label in the page's language.
 * @param {string} english
 */
export function label(english) {
  const language = boot.conditions.japanese ? "ja" : design.language;
  return language ? (WORDS[language][english.split(" ")[0]] ?? OTHER_WORDS[language]) : english;
}

/** How the real sites draw these, which a redesign keeps under other names. */
const STYLES = [
  [".sr-only, .cdk-visually-hidden, .ql-clipboard", "position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)"],
  [".whitespace-pre-wrap, .query-text-line, .ds-collapsible-text, .fbb737a4", "white-space:pre-wrap"],
  [".katex-mathml", "display:none"],
  ['[data-markdown-copy="inline-code"], [class~="!font-mono"]', "font-family:monospace"],
];
const THINKING =
  '[data-markdown-text-tone], [data-cds="TurnStatus"], .font-claude-response > div > .row-start-1, .ds-think-content, thinking-overlay, model-thoughts, .thinking-container';

/**
 * A hook's new name, or nothing if it has gone.
 * @param {string} name
 */
function rename(name) {
  const fate = design.hooks === "mixed" ? pick(`fate ${name}`, ["kept", "kept", "renamed", "gone"]) : design.hooks;
  return { kept: name, renamed: `q${draw(name).toString(36)}`, gone: "" }[fate] ?? "";
}

/**
 * Changes one element's hooks, and returns what stands for it now.
 * @param {Element} element
 */
export function rehook(element) {
  if (!seed) return element;
  const styles = [...STYLES, ...(design.paleThinking ? [[THINKING, "color:#777"]] : [])].filter(([selector]) => element.matches(selector));
  const custom = element.localName.includes("-") && element.localName !== "tex-math";
  const style = [element.getAttribute("style"), custom && "display:block", ...styles.map(([, rules]) => rules)].filter(Boolean).join(";");
  if (style) element.setAttribute("style", style);

  const classes = [...element.classList].map((name) => (name.startsWith("language-") ? name : rename(name))).filter(Boolean);
  if (classes.length > 0) element.setAttribute("class", classes.join(" "));
  else element.removeAttribute("class");
  for (const { name, value } of [...element.attributes]) {
    const hook = name.startsWith("data-") ? name : `${name} ${value.split("-")[0]}`;
    if (!/^(data-.*|id|name|d)$/.test(name) || rename(hook) === hook) continue;
    element.removeAttribute(name);
    if (name === "d") element.setAttribute(name, `M${draw(value) % 20} 2H20V20Z`);
    else if (rename(hook))
      element.setAttribute(name.startsWith("data-") ? `data-${rename(hook)}` : name, name.startsWith("data-") ? value : rename(hook));
  }
  if (!custom || rename(element.localName) === element.localName) return element;
  const replacement = document.createElement(rename(element.localName) ? `x-${rename(element.localName)}` : "div");
  for (const { name, value } of element.attributes) replacement.setAttribute(name, value);
  replacement.append(...element.childNodes);
  element.replaceWith(replacement);
  return replacement;
}

/**
 * Puts a wrapper around some kinds of element, always the same kinds.
 * @param {Element} element
 * @param {string} kind What the element was before its hooks changed.
 */
export function wrap(element, kind) {
  if (design.wrappers === 0 || draw(`wrap ${kind}`) % design.wrappers !== 0) return;
  const wrapper = document.createElement("div");
  if (design.hooks !== "gone") wrapper.className = `w${draw(kind).toString(36)}`;
  element.replaceWith(wrapper);
  wrapper.append(element);
}

/**
 * Moves a host's future content into an open shadow root, and returns where to put it.
 * @param {HTMLElement} host
 */
export function inShadow(host) {
  const inside = document.createElement("div");
  const sheet = Object.assign(document.createElement("style"), {
    textContent: [...document.styleSheets[0].cssRules].map((rule) => rule.cssText).join(""),
  });
  host.attachShadow({ mode: "open" }).append(sheet, inside);
  return inside;
}
