// Finds a page's main table or repeated records, and reads them as rows.

import { drawnChildren, drawnElements, lineage, shapeOf, tidy, WORDLESS, wordsIn } from "./dom.js";
import { elementOf } from "./outline.js";
import { isChecked, isField, isSecret, isTickBox, roleOf, valueIn } from "./roles.js";

/** @typedef {{ columns: string[], rows: string[][], weight: number, from?: Element[] }} Records */

const FURNITURE =
  "nav, aside, body > header, body > footer, [role=navigation], [role=menu], [role=banner], [role=contentinfo], dialog, [role=dialog]";
const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";

/** @param {Element} element */
const isDrawn = (element) => !WORDLESS.has(element.localName) && getComputedStyle(element).display !== "none";

/** @param {Element} cell */
function cellText(cell) {
  const fields = [...cell.querySelectorAll("input:not([type=hidden]), select, textarea")].filter(
    (field) => isField(field) && !isSecret(field),
  );
  const values = fields.map((field) => (isTickBox(field) ? (isChecked(field) ? "yes" : "") : valueIn(field, roleOf(field))));
  return tidy([wordsIn(cell), ...values].join(" ")) || tidy(wordsIn(cell, true));
}

/**
 * @param {Element} table
 * @returns {Records | undefined}
 */
function readTable(table) {
  const all = table instanceof HTMLTableElement ? [...table.rows] : [...table.querySelectorAll("[role=row]")];
  const lines = all
    .filter((row) => isDrawn(row) && !row.closest("tfoot"))
    .map((row) => ({ row, cells: [...row.children].filter((cell) => cell.matches(CELL) && isDrawn(cell)) }));
  if (table.querySelector("table")) return undefined;
  /** @type {string[][]} */
  const grid = lines.map(() => []);
  lines.forEach(({ cells }, y) => {
    let x = 0;
    for (const cell of cells) {
      while (grid[y][x] !== undefined) x++;
      const { colSpan = 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
      const text = cellText(cell);
      for (const line of grid.slice(y, y + Math.max(rowSpan, 1))) for (let i = 0; i < colSpan; i++) line[x + i] = text;
      x += colSpan;
    }
  });
  const isHead = lines.map(({ row, cells }) => !!row.closest("thead") || cells.every((cell) => cell.matches("th, [role=columnheader]")));
  const heads = grid.slice(0, isHead.includes(false) ? isHead.indexOf(false) : grid.length);
  const width = grid.reduce((most, line) => Math.max(most, line.length), 0);
  const columns = Array.from({ length: width }, (_, x) =>
    [...new Set(heads.map((line) => line[x]).filter(Boolean))].join(" ").replace(/\s*[▲▼↑↓⇅↕]/g, ""),
  );
  // A row of one wide cell is a note or a pager.
  const body = lines
    .map((_, y) => y)
    .filter((y) => !isHead[y] && grid[y].some(Boolean) && (lines[y].cells.length > 1 || lines[y].cells[0]?.matches(":not([colspan])")));
  const rows = body.map((y) => columns.map((_, x) => grid[y][x] ?? ""));
  return rows.length ? { columns, rows, weight: weigh(rows) * (heads.length ? 3 : 1) } : undefined;
}

/** @param {string[][]} rows */
const weigh = (rows) => rows.flat().reduce((sum, cell) => sum + Math.min(cell.length, 60), 0);

/**
 * Gathers a record's values, each under the path of elements that leads to it.
 * @param {Element} element
 * @param {string} path
 * @param {Map<string, { name: string, text: string }>} values
 */
function gather(element, path, values) {
  const add = (/** @type {string} */ key, /** @type {string} */ name, /** @type {string} */ text) => {
    let free = key;
    while (values.has(free)) free += "+";
    values.set(free, { name, text });
  };
  const children = drawnElements(element).filter((child) => isDrawn(child) && !child.matches("button, [role=button], dt"));
  const own = tidy([...drawnChildren(element)].map((node) => (node instanceof Text ? node.data : " ")).join(""));
  const prose =
    /[\p{L}\p{N}]/u.test(own) && children.every((child) => !child.hasAttribute("class") && getComputedStyle(child).display === "inline");
  if (prose || own.length > 1 || (own && !children.length)) add(path, columnName(element), prose ? tidy(wordsIn(element)) : own);
  if (!prose) for (const child of children) gather(child, `${path}/${shapeOf(child)}`, values);
  const link = prose && !(element instanceof HTMLAnchorElement) ? element.querySelector("a") : element;
  if (link instanceof HTMLAnchorElement && /^https?:/.test(link.href) && !link.getAttribute("href")?.startsWith("#") && !values.has("link"))
    add("link", "link", link.href);
}

/** @param {Element} element */
function columnName(element) {
  if (element.localName === "dd") return tidy(element.previousElementSibling?.textContent).replace(/:$/, "");
  const given = element.getAttribute("itemprop") ?? element.getAttribute("data-field") ?? element.getAttribute("data-label");
  const named = [...element.classList].find((name) => /^[a-z][a-z_-]{2,}$/i.test(name) && !/^(text|font|flex|col|bg|items)-/.test(name));
  if (given || named) return given ?? named?.split("__").pop() ?? "";
  if (element.closest("h1, h2, h3, h4, h5, h6")) return "title";
  return element.localName === "time" ? "date" : "text";
}

/**
 * @param {Element[]} siblings
 * @returns {Records | undefined}
 */
function readRecords(siblings) {
  const records = siblings
    .map((sibling) => {
      /** @type {Map<string, { name: string, text: string }>} */
      const values = new Map();
      gather(sibling, "", values);
      return values;
    })
    .filter((values) => values.size);
  /** @type {Map<string, { name: string, count: number }>} */
  const paths = new Map();
  for (const values of records) for (const [path, { name }] of values) paths.set(path, { name, count: (paths.get(path)?.count ?? 0) + 1 });
  const shared = [...paths.values()].filter(({ count }) => count > records.length / 2).length;
  // Sections of a page are alike only on the outside.
  if (records.length < 2 || paths.size > 30 || shared < paths.size / 3 || (records.length < 3 && shared < 2)) return undefined;
  const order = [...paths.keys()].sort((a, b) => Number(a === "link") - Number(b === "link"));
  const rows = records.map((values) => order.map((path) => values.get(path)?.text ?? ""));
  return {
    from: siblings,
    columns: order.map((path) => paths.get(path)?.name ?? ""),
    rows,
    weight: weigh(rows) * (shared > 1 ? 1 : 0.5) * Math.min(1, rows.length / 5),
  };
}

/**
 * @param {Element} element
 * @returns {Generator<Records | undefined>}
 */
function* candidates(element) {
  if (element.matches("table, [role=table], [role=grid]")) {
    const table = readTable(element);
    yield table;
    if (table) return;
  }
  const children = drawnElements(element).filter((child) => isDrawn(child) && !child.matches(FURNITURE));
  const plain = children.filter((child) => !child.matches("p:not([class]), h1, h2, h3, h4, br, table, :has(table), label, :has(> label)"));
  for (const siblings of Map.groupBy(plain, shapeOf).values()) {
    if (siblings.length > 1 && (getComputedStyle(siblings[0]).display !== "inline" || siblings[0].childElementCount))
      yield readRecords(siblings);
  }
  for (const child of children) yield* candidates(child);
}

/** @param {number} ref 0 for the whole page. */
export function extract(ref) {
  const main = document.querySelector("main, [role=main]");
  const chosen = ref ? elementOf(ref) : main && tidy(wordsIn(main)) ? main : (document.body ?? document.documentElement);
  const scope = chosen.matches("tbody") ? (lineage(chosen)[1] ?? chosen) : chosen;
  const text = wordsIn(scope).split("\n").map(tidy).filter(Boolean).join("\n");
  let best;
  for (const records of candidates(scope)) if (records && records.weight > (best?.weight ?? 0)) best = records;
  // A list of links beside an article is not what the page is about.
  const from = best?.from;
  const paragraphs = from ? [...scope.querySelectorAll("p")].filter((p) => !from.some((record) => record.contains(p))) : [];
  const prose = paragraphs.map((p) => tidy(wordsIn(p)).length).reduce((sum, length) => sum + (length > 120 ? length : 0), 0);
  if (!best || prose > Math.max(best.weight, 1000) || (best.weight < text.length / 6 && best.rows.length < 10)) return { text, weight: 0 };
  return { columns: best.columns, rows: best.rows, weight: best.weight };
}
