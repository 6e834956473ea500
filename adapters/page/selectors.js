// Selectors that might find an element again, the likeliest to last first.

import { queryAll } from "./tree.js";

const DEEPEST = 4;
/** States, and names made for one page load. */
const PASSING = /\d{3}|^(is-|has-|ng-|cdk-)|focus|hover|active|disabled|animat|stream|selected|[:[\]/]/i;

/** @param {Element} element */
function marksOf(element) {
  /** @param {string} name */
  const valued = (name) => {
    const value = element.getAttribute(name);
    if (value === null || PASSING.test(name)) return [];
    return value.length <= 40 && !PASSING.test(value) && !/^\d+$/.test(value) ? [`[${CSS.escape(name)}=${JSON.stringify(value)}]`] : [];
  };
  const data = element.getAttributeNames().filter((name) => name.startsWith("data-"));
  const classes = [...element.classList].filter((name) => !PASSING.test(name)).sort((a, b) => b.length - a.length);
  return [
    ...(element.localName.includes("-") ? [""] : []),
    ...[...data.filter((name) => name.includes("test")), "id", "name", ...data.filter((name) => !name.includes("test"))].flatMap(valued),
    ...classes.slice(0, 4).map((name) => `.${CSS.escape(name)}`),
    ...["aria-label", "title", "type", "role"].flatMap(valued).filter((mark) => !/="button"/.test(mark)),
  ].map((mark) => CSS.escape(element.localName) + mark);
}

/** @param {Element} element */
export function selectorsFor(element) {
  const tag = CSS.escape(element.localName);
  const icon = queryAll("path[d]", element)[0]?.getAttribute("d")?.slice(0, 24);
  const own = [
    ...marksOf(element),
    ...(icon && element.matches('button, [role="button"]') ? [`${tag}:has(path[d^=${JSON.stringify(icon)}])`] : []),
  ];
  const byAncestor = [];
  const byPlace = [];
  let [path, first, last] = [tag, "", ""];
  let current = element;
  for (let depth = 0; depth < DEEPEST && current.parentElement; depth++) {
    const parent = current.parentElement;
    const [name, place] = [CSS.escape(current.localName), [...parent.children].indexOf(current)];
    first = `${name}:nth-child(${place + 1})${first && ` > ${first}`}`;
    last = `${name}:nth-last-child(${parent.children.length - place})${last && ` > ${last}`}`;
    byAncestor.push(
      ...marksOf(parent)
        .slice(0, 3)
        .map((mark) => `${mark} > ${path}`),
    );
    // The outermost step has no number, since that may count turns.
    byPlace.push(...[first, last].map((steps) => `${CSS.escape(parent.localName)} > ${steps}`));
    path = `${CSS.escape(parent.localName)} > ${path}`;
    current = parent;
  }
  return [...new Set([...own, ...byAncestor, ...byPlace])];
}
