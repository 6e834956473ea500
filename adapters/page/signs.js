// What a turn shows besides its answer. These are facts; Go decides what they mean.

import {
  anyOf,
  bestMatches,
  CONTROLS,
  displayed,
  displayedMatches,
  fingerprint,
  joinWords,
  outermost,
  precedes,
  textNodes,
  wordsOf,
} from "./dom.js";

/** @typedef {import("./turn.js").Turn} Turn */

const CONTINUE_LABEL =
  /^(continue( generating)?|resume|继续(生成)?|繼續(生成)?|続ける|生成を続ける|계속( 생성하기)?|continuer|continuar|fortsetzen|продолжить)$/i;
const RETRY_LABEL = /^(retry|try again|重试|重試|再試行|다시 시도)$/i;
const MAX_WORDS = 600;

/**
 * The turn's own controls that match: after the answer, and never inside it.
 * @param {Turn} turn
 * @param {string} selector
 */
export function controlsAfterAnswer(turn, selector) {
  const end = turn.parts.at(-1);
  return displayedMatches(selector).filter(
    (element) => turn.holds(element) && (end ? precedes(end, element) : turn.replies.some((row) => row.contains(element))),
  );
}

/** @param {Turn} turn */
export function signsOf(turn) {
  /** @param {Element} element */
  const inRows = (element) => turn.rows.some((row) => row.contains(element));
  /** @param {Element} element */
  const ours = (element) => turn.holds(element) || (inRows(element) && element.contains(turn.start));
  /** @param {Element} element */
  const inAnswer = (element) => turn.parts.some((part) => part.contains(element));
  /** @param {string} name */
  const shows = (name) => displayedMatches(anyOf(name)).some(ours);

  const sign = controlsAfterAnswer(turn, anyOf("finished")).at(-1);
  const buttons = turn.rows.flatMap((row) => displayedMatches(CONTROLS, row)).filter((button) => !inAnswer(button));
  const alerts = outermost(displayedMatches(anyOf("alert")).filter(inRows));
  const activity = displayedMatches(anyOf("activity")).filter(
    (element) => turn.holds(element) && (!inAnswer(element) || element.closest(anyOf("drop"))),
  );
  const genericBusy =
    turn.generic && displayedMatches('[aria-busy="true"]').some((element) => turn.holds(element) || element.contains(turn.start));
  return {
    finished: sign !== undefined,
    signKnown: sign !== undefined || (!turn.generic && !earlierTurnsLackSign(turn)),
    // A row after the toolbar is a further stage of the same reply.
    anotherStage: sign !== undefined && turn.replies.some((row) => precedes(sign, row)),
    busy: shows("busy") || genericBusy,
    thinking: shows("thinking"),
    sticky: shows("sticky"),
    blocked: shows("unblock"),
    offersContinue: offersContinue(turn, buttons),
    offersRetry: buttons.some((button) => button.matches(anyOf("retry")) || (!sign && RETRY_LABEL.test(labelOf(button)))),
    alerts: alerts
      .map((alert) => (alert.matches(".sr-only") ? (alert.textContent ?? "") : wordsOf(alert)).trim().slice(0, MAX_WORDS))
      .filter(Boolean),
    activity: (activity.map((element) => wordsOf(element) || labelOf(element)).findLast(Boolean) ?? "").slice(0, MAX_WORDS),
    ...wordsAround(turn),
  };
}

/** @param {Element} element */
function labelOf(element) {
  return joinWords(textNodes(element, (inner) => inner.matches('.sr-only, [aria-hidden="true"]') || !displayed(inner)));
}

/**
 * @param {Turn} turn
 * @param {Element[]} buttons
 */
function offersContinue(turn, buttons) {
  const nearComposer = turn.last ? displayedMatches("form button").filter(turn.holds) : [];
  return [...buttons.filter(turn.holds), ...nearComposer].some((button) => {
    const label = labelOf(button);
    return (
      CONTINUE_LABEL.test(label) ||
      (button.matches(anyOf("continue")) && /^\p{L}[\p{L} ]*$/u.test(label) && label.length < 24 && !button.closest("[aria-haspopup]"))
    );
  });
}

/**
 * Whether the page's earlier answers show that the finished sign has gone from the site.
 * @param {Turn} turn
 */
function earlierTurnsLackSign(turn) {
  const first = bestMatches("answer", (element) => precedes(element, turn.start))[0];
  if (!first) return false;
  const prompts = anyOf("prompt");
  /** @param {Element} element */
  const earlier = (element) => precedes(first, element) && precedes(element, turn.start) && !element.closest(prompts);
  return !displayedMatches(anyOf("finished", "alert", "continue")).some(earlier);
}

/**
 * The turn's text outside prompt and answer: all of it as a sign of progress,
 * and whatever trails the answer unexplained as a possible notice.
 * @param {Turn} turn
 */
function wordsAround(turn) {
  const { prompt } = turn;
  const typed = prompt ? bestMatches("prompt_text", () => true, prompt) : [];
  const content = new Set([...turn.parts, ...(typed.length > 0 || !prompt ? typed : [prompt])]);
  const nodes = turn.rows
    .filter((row) => !content.has(row))
    .flatMap((row) => textNodes(row, (element) => content.has(element) || element.matches('time, [role="toolbar"]')));

  const end = turn.parts.at(-1) ?? typed.at(-1) ?? prompt;
  const explained = `${anyOf("drop", "activity", "attachment")}, ${CONTROLS}, a, [aria-hidden="true"]`;
  const stray = nodes.filter((node) => {
    const parent = node.parentElement;
    const trails = !end || precedes(end, node);
    return parent && trails && !parent.closest(explained) && displayed(parent);
  });
  return { progress: fingerprint(joinWords(nodes)), stray: joinWords(stray).slice(0, MAX_WORDS) };
}

/** Dialogs, banners and toasts: what the page says outside any turn. */
export function pageNotices() {
  const elsewhere = anyOf("row", "prompt", "reply", "sidebar");
  return outermost(displayedMatches(anyOf("notice")).filter((element) => !element.closest(elsewhere)))
    .map((element) => wordsOf(element).slice(0, MAX_WORDS))
    .filter(Boolean);
}
