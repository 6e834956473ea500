// Where things are drawn and how they look, which outlasts their names.

import { displayed } from "./dom.js";
import { encloses, lineage } from "./tree.js";

/** The least height of a box that scrolls a transcript and is not yet full. */
const TRANSCRIPT_HEIGHT = 150;

/**
 * Whether an element is there for screen readers alone.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function offstage(element, style) {
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  const { width, height, right } = element.getBoundingClientRect();
  const clips = style.overflow !== "visible" || style.clipPath !== "none" || style.clip !== "auto";
  return right < -500 || style.clipPath === "inset(50%)" || (clips && width <= 2 && height <= 2);
}

/** @param {Element} element */
export const readable = (element) => displayed(element) && !offstage(element, getComputedStyle(element));

/**
 * The strip of the window that holds the conversation, which a sidebar is outside.
 * @param {Element | undefined} composer
 * @returns {(element: Element) => boolean}
 */
export function columnOf(composer) {
  const wide = lineage(composer ?? null).find((ancestor) => ancestor.getBoundingClientRect().width >= innerWidth * 0.4);
  const column = wide?.getBoundingClientRect();
  return (element) => {
    const box = element.getBoundingClientRect();
    return !column || box.width === 0 || Math.min(box.right, column.right) - Math.max(box.left, column.left) > Math.min(box.width / 3, 100);
  };
}

/** @param {Element} element */
export function scrolls(element) {
  const roomy = element.scrollHeight > element.clientHeight || element.clientHeight >= TRANSCRIPT_HEIGHT;
  return roomy && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

/**
 * The box that scrolls the transcript, where the composer is outside it.
 * @param {Element} inside
 * @param {Element | undefined} composer
 */
export function transcriptAround(inside, composer) {
  return lineage(inside).findLast((ancestor) => !(composer && encloses(ancestor, composer)) && scrolls(ancestor));
}

const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
/** @type {Map<string, number[]>} */
const channels = new Map();

/**
 * Any CSS colour as red, green, blue and alpha, each from 0 to 255.
 * @param {string} colour
 */
function rgba(colour) {
  if (!channels.has(colour) && paint) {
    paint.clearRect(0, 0, 1, 1);
    paint.fillStyle = colour;
    paint.fillRect(0, 0, 1, 1);
    channels.set(colour, [...paint.getImageData(0, 0, 1, 1).data]);
  }
  return channels.get(colour) ?? [0, 0, 0, 255];
}

/** @param {number[]} colour */
const brightness = ([red, green, blue]) => (0.3 * red + 0.59 * green + 0.11 * blue) / 255;

/** @typedef {{ size: number, contrast: number, red: boolean }} Tone */

/**
 * @param {Element} element
 * @returns {Tone}
 */
export function toneOf(element) {
  const styles = lineage(element).map((ancestor) => getComputedStyle(ancestor));
  const ink = rgba(styles[0].color);
  const backdrop = styles.map((style) => rgba(style.backgroundColor)).find((colour) => colour[3] > 200);
  const paper = backdrop ? brightness(backdrop) : Number(!styles[0].colorScheme.startsWith("dark"));
  // Text that is fading in is not faint.
  const opacity = styles.reduce((all, style) => all * (style.animationName === "none" ? Number(style.opacity) : 1), ink[3] / 255);
  return {
    size: Number.parseFloat(styles[0].fontSize),
    contrast: Math.abs(brightness(ink) - paper) * opacity,
    red: ink[0] > 150 && ink[0] > 1.6 * Math.max(ink[1], ink[2]),
  };
}

/**
 * Sites draw thinking, labels and disclaimers smaller or paler than the answer.
 * @param {Tone} a
 * @param {Tone} b
 */
export function fainter(a, b) {
  const noStronger = a.size <= b.size * 1.05 && a.contrast <= b.contrast + 0.15;
  return noStronger && (a.size < b.size * 0.95 || a.contrast < b.contrast - 0.15);
}

/**
 * Whether a spinner, a typing mark or a cursor is running.
 * @param {Element} element
 */
export function spins(element) {
  return element.getAnimations({ subtree: true }).some(({ effect, playState }) => {
    const target = effect instanceof KeyframeEffect ? effect.target : null;
    return playState === "running" && effect?.getTiming().iterations === Infinity && target?.checkVisibility({ opacityProperty: true });
  });
}
