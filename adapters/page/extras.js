// What a reply brings besides its text: the model's name, its thinking and its pictures.

import { anyOf, displayedMatches, profile } from "./dom.js";
import { codeNameOf } from "./labels.js";
import { addressOf, htmlOf } from "./markup.js";
import { closest, encloses, outermost, parentOf, queryAll, textOf } from "./tree.js";

/** @typedef {import("./turn.js").Turn} Turn */

/** The sides, in pixels, up to which an image among words is an icon, and from which one outside the answer is a picture. */
const ICON_SIDE = 40;
const PICTURE_SIDE = 96;

/** Some sites take thinking off the page once the answer starts. An element that has been removed keeps its words. */
let thoughtsSeen = { tag: "", rank: 0, elements: /** @type {Element[]} */ ([]) };

/** @param {Turn} turn */
export function noteThoughts(turn) {
  const selectors = profile.parts.thoughts ?? [];
  if (thoughtsSeen.tag !== turn.tag) thoughtsSeen = { tag: turn.tag, rank: selectors.length, elements: [] };
  /** @param {Element} element */
  const besideAnswer = (element) =>
    turn.holds(element) &&
    !turn.parts.some((part) => encloses(element, part)) &&
    (closest(element, anyOf("drop")) !== null ||
      !(closest(element, anyOf("answer")) || turn.parts.some((part) => encloses(part, element))));
  for (const [rank, selector] of selectors.slice(0, thoughtsSeen.rank + 1).entries()) {
    const elements = outermost(turn.rows.flatMap((row) => queryAll(selector, row)).filter(besideAnswer));
    if (elements.length > 0) {
      thoughtsSeen = { tag: turn.tag, rank, elements };
      return;
    }
  }
}

/** @param {Turn} turn */
export function thoughtsOf(turn) {
  noteThoughts(turn);
  const known = thoughtsSeen.elements.map((element) => element.innerHTML);
  return known.length > 0 ? known : (turn.reading?.thinking ?? []).flatMap(({ blocks }) => blocks.map(htmlOf));
}

/** @param {Turn} turn */
export function modelOf(turn) {
  const part = turn.parts.at(-1);
  const names = profile.modelAttributes.map((name) => part && closest(part, `[${name}]`)?.getAttribute(name));
  return names.find(Boolean) ?? "";
}

/** @param {HTMLImageElement} image */
function isDecoration(image) {
  if (closest(image, `${anyOf("drop", "citation", "card")}, [aria-hidden="true"]`) || /favicon/i.test(addressOf(image))) return true;
  if (image.matches(anyOf("media"))) return false;
  const named = /\b(icon|avatar|emoji|logo)\b/i.test(`${codeNameOf(image)} ${codeNameOf(parentOf(image) ?? image)}`);
  const small = Math.max(image.width, image.height) <= ICON_SIDE;
  const amongWords = textOf(closest(image, "p, li, td, a, h1, h2, h3, h4") ?? image).trim() !== "";
  return named || (small && (amongWords || /avatar|icon|logo/i.test(image.alt)));
}

/** @param {Turn} turn */
function pictureElements(turn) {
  const inAnswer = (/** @type {Element} */ image) => turn.parts.some((part) => encloses(part, image));
  const inReply = (/** @type {Element} */ image) => turn.choices.length < 2 && turn.replies.some((row) => encloses(row, image));
  return displayedMatches("img")
    .filter((image) => image instanceof HTMLImageElement)
    .filter((image) => inAnswer(image) || (inReply(image) && Math.min(image.width, image.height) >= PICTURE_SIDE))
    .filter((image) => addressOf(image) !== "" && !isDecoration(image));
}

/** @param {Turn} turn */
export function picturesOf(turn) {
  return pictureElements(turn).map((image) => {
    const { top, bottom } = image.getBoundingClientRect();
    return {
      address: addressOf(image),
      html: htmlOf(image),
      url: image.currentSrc.startsWith("data:") ? "" : image.currentSrc,
      loaded: image.complete && image.naturalWidth > 0,
      // A lazy image out of view will not load, however long the wait.
      loading: !image.complete && (image.loading !== "lazy" || (bottom >= 0 && top <= innerHeight)),
    };
  });
}

/**
 * A loaded picture as a data address, with no request to the site: its own bytes, or else what was drawn.
 * @param {Turn} turn
 * @param {string} address
 * @param {boolean} redraw
 * @param {number} mostBytes
 */
export async function pictureData(turn, address, redraw, mostBytes) {
  const image = pictureElements(turn).find((element) => addressOf(element) === address);
  if (!image) return "";
  try {
    const data = redraw ? redrawn(image) : await ownData(image.currentSrc);
    return data.length * 0.75 <= mostBytes + 100 ? data : "";
  } catch {
    return ""; // The picture is another origin's, or the page has let go of it.
  }
}

/** @param {HTMLImageElement} image */
function redrawn(image) {
  const canvas = Object.assign(document.createElement("canvas"), { width: image.naturalWidth, height: image.naturalHeight });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  return canvas.toDataURL("image/png");
}

/**
 * @param {string} url
 * @returns {Promise<string>}
 */
async function ownData(url) {
  if (!url.startsWith("blob:")) return url.startsWith("data:") ? url : "";
  const blob = await (await fetch(url)).blob();
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(String(reader.result ?? ""));
    reader.readAsDataURL(blob);
  });
}
