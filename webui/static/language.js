// The page's language. The server draws the page in it, and puts the catalogue there.

const KEY = "parley.language";
const { lang, dataset } = document.documentElement;
/** @type {Map<string, string>} */
const catalogue = new Map(Object.entries(JSON.parse(document.getElementById("catalogue")?.textContent ?? "{}")));

export const language = lang;

/** For dates and numbers. English keeps the browser's own conventions, unless they are Chinese. */
export const locales = lang === "en" && !navigator.language.startsWith("zh") ? [] : [lang];

/**
 * Translates, and puts an argument in place of each %s or %d. A translation may reorder them, as in %[2]s.
 * @param {string} english
 * @param {...unknown} args
 */
export function t(english, ...args) {
  let next = 0;
  return (catalogue.get(english) ?? english).replace(/%%|%(?:\[(\d+)\])?[sd]/g, (verb, position) => {
    if (verb === "%%") return "%";
    next = position ? Number(position) : next + 1;
    return String(args[next - 1]);
  });
}

/**
 * Translates what the server worded, such as an error or a notice in its JSON.
 * @param {string} [text]
 * @returns {Promise<string>}
 */
export async function translated(text = "") {
  if (lang === "en" || text === "") return text;
  try {
    const response = await fetch(`/translate?lang=${lang}`, { method: "POST", body: JSON.stringify({ text }) });
    return (await response.json()).text ?? text;
  } catch {
    return text;
  }
}

/** Loads the page again if the user has chosen another language, and reports whether it is doing so. */
export function reloadInChosenLanguage() {
  const query = new URLSearchParams(location.search);
  const chosen = localStorage.getItem(KEY);
  if (!chosen || chosen === lang || query.has("lang")) return false;
  query.set("lang", chosen);
  location.replace(`/?${query}${location.hash}`);
  return true;
}

/** Going back to the browser's language follows the browser again. */
export function switchLanguage() {
  const other = lang === "en" ? "zh-CN" : "en";
  if (other === dataset.browserLanguage) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, other);
  location.replace(`/?lang=${other}${location.hash}`);
}
