// Choosing the answer among the passages that follow a prompt. Evidence only rules passages out; nothing is guessed.

import { anyOf, hinted, hints, labelOf, lettersOf } from "./dom.js";
import { regionAfter } from "./generic-prompt.js";
import { LABELS } from "./labels.js";
import { fainter } from "./looks.js";
import { outline } from "./outline.js";
import {
  calledInTurn,
  grownOf,
  isAlert,
  isPlaceholder,
  isStatus,
  kinship,
  LABEL_LENGTH,
  markedAsThinking,
  panelHeader,
  passageText,
  wasThereBefore,
} from "./passages.js";
import { closest, elementsIn, encloses, lineage } from "./tree.js";

/** @typedef {import("./outline.js").Passage} Passage */
/** @typedef {import("./outline.js").Item} Item */

/**
 * @typedef {object} Reading
 * @property {Element[]} region
 * @property {Item[]} items
 * @property {Element | undefined} next Where the next prompt begins.
 * @property {Passage[]} answer
 * @property {Element[]} blocks What the answer is made of.
 * @property {boolean} unsure Several passages could be the answer.
 * @property {boolean} grew
 * @property {Passage[]} thinking
 * @property {Passage[]} alerts
 * @property {Passage[]} trailing Words after the answer that nothing explains.
 * @property {boolean} waiting A placeholder is showing.
 */

/** @param {Item} item @returns {item is Passage} */
export const isPassage = (item) => !(item instanceof Element);

/**
 * @param {Element} prompt
 * @param {string} tag
 * @param {Element | undefined} composer
 * @param {(element: Element) => boolean} inTurn
 * @param {boolean} changed Some other part of the page has changed.
 * @returns {Reading}
 */
export function readGenerically(prompt, tag, composer, inTurn, changed) {
  const region = regionAfter(prompt, composer);
  const all = outline(region, prompt).filter((item) => inTurn(isPassage(item) ? item.blocks[0] : item));
  const promptByProfile = prompt.matches(anyOf("prompt"));
  const promptHinted = lineage(prompt).some((element) => hinted("prompt", element));
  const end = all.findIndex((item) => {
    if (!isPassage(item)) return false;
    const opening = lettersOf(passageText(item).slice(0, 60));
    const inOtherPrompt = (/** @type {Element} */ element) => hinted("prompt", element) && !encloses(element, prompt);
    return (opening.startsWith("Parleyrefp") && !opening.includes(tag)) || (promptHinted && lineage(item.holder).some(inOtherPrompt));
  });
  const next = all[end];
  const items = end < 0 ? all : all.slice(0, end);

  // Activity can share its markup with the answer, so it rules nothing out once the prompt's has changed too.
  const furniture = promptByProfile ? anyOf("drop", "activity") : anyOf("drop");
  const fresh = items.filter(isPassage).filter((passage) => !wasThereBefore(passage));
  // A rule that would drop the very text that the toolbar belongs to has been broken by the change.
  const suspect = (/** @type {Item | undefined} */ item) =>
    isIcon(item) && (!promptByProfile || changed || (item instanceof Element && item.matches(anyOf("finished"))));
  const broken = fresh.some(
    (passage) => passage.prose && suspect(items[items.indexOf(passage) + 1]) && closest(passage.blocks[0], furniture),
  );
  const passages = fresh.filter((passage) => broken || !closest(passage.blocks[0], furniture));
  const grown = grownOf(passages);
  const thinking = passages.filter((passage) => isStatus(passage) || markedAsThinking(passage.blocks[0], prompt));
  const alerts = passages.filter((passage) => !grown.has(passage) && isAlert(passage, prompt));
  const left = passages.filter((passage) => !thinking.includes(passage) && !alerts.includes(passage) && !isPlaceholder(passage));
  const chosen = choose(left, { items, grown, prompt });
  const pointedAt = (hints.pointed.includes("answer") ? passages : left).filter((passage) => hinted("answer", passage.holder));
  const byHint = pointedAt.length > 0 && (hints.pointed.includes("answer") || (!chosen && pointedAt.length === 1));
  const { answer, trailing } = byHint ? { answer: pointedAt, trailing: [] } : (chosen ?? { answer: [], trailing: [] });
  return {
    ...{ region, items, answer, trailing, thinking, alerts },
    next: next && isPassage(next) ? next.blocks[0] : undefined,
    blocks: blocksOf(answer),
    unsure: !chosen && !byHint,
    grew: answer.some((passage) => grown.has(passage)),
    waiting: passages.some((passage) => isPlaceholder(passage) && answer.length === 0),
  };
}

/**
 * Where one holder's blocks open and close the answer, all that stands between them is part of it.
 * @param {Passage[]} answer
 */
function blocksOf(answer) {
  const [first, last] = [answer[0], answer.at(-1)];
  if (!first || !last || first.holder !== last.holder || first.holder === first.blocks[0])
    return answer.flatMap((passage) => passage.blocks);
  const siblings = elementsIn(first.holder);
  return siblings.slice(siblings.indexOf(first.blocks[0]), siblings.indexOf(last.blocks[last.blocks.length - 1]) + 1);
}

/** @typedef {{ items: Item[], grown: Set<Passage>, prompt: Element }} Scene */

/**
 * @param {Passage[]} passages
 * @param {Scene} scene
 * @returns {{ answer: Passage[], trailing: Passage[] } | undefined}
 */
function choose(passages, scene) {
  const { items, grown } = scene;
  const runs = joinRuns(withoutFurniture(passages, scene), scene);
  /** @param {Passage[]} run */
  const grew = (run) => run.some((passage) => grown.has(passage));
  /** @param {Passage[]} run */
  const closed = (run) => items[items.indexOf(run[run.length - 1]) + 1] instanceof Element;

  // Past a reply's toolbar lie suggestions and disclaimers, which neither grow nor have a toolbar of their own.
  const toolbar = runs.findIndex(
    (run) => (run[0].prose || grew(run)) && closed(run) && isIcon(items[items.indexOf(run[run.length - 1]) + 1]),
  );
  const kept = runs.filter(
    (run, i) => toolbar < 0 || i <= toolbar || grew(run) || runs.slice(0, toolbar + 1).some((earlier) => kinship(earlier[0], run[0]).named),
  );
  const lastGrown = kept.findLastIndex(grew);
  // What arrives whole after the writing is the answer only if the toolbar is its own.
  const at = lastGrown < 0 || kept.slice(lastGrown + 1).some((run) => closed(run) && run[0].prose) ? kept.length - 1 : lastGrown;
  const [answer, trailing] = [kept[at] ?? [], kept.slice(at + 1).flat()];
  const explained = kept.slice(0, Math.max(0, at)).every((run) => leadsUpTo(run, answer, grew(answer) || closed(answer), scene));
  // Thinking grows too, and a short answer can follow it all at once.
  const rival = trailing.some((passage) => panelHeader(items, answer[0], passage) || fainter(answer[0].tone, passage.tone));
  return explained && !rival ? { answer, trailing } : undefined;
}

/** @param {Item | undefined} item */
export function isIcon(item) {
  return item instanceof Element && (lettersOf(labelOf(item)) === "" || LABELS.copy.test(labelOf(item)));
}

/**
 * Leaves out names, times, disclaimers, suggestions, and whatever is drawn more faintly than the rest.
 * @param {Passage[]} passages
 * @param {Scene} scene
 */
function withoutFurniture(passages, { grown, prompt }) {
  if (passages.length < 2) return passages;
  const lengths = new Map(passages.map((passage) => [passage, passageText(passage).length]));
  /** @param {Passage} passage */
  const lengthOf = (passage) => lengths.get(passage) ?? 0;
  return passages.filter((passage, i) => {
    const [text, grew] = [lengthOf(passage) < 200 ? passageText(passage) : "", grown.has(passage)];
    const outranks = (/** @type {Passage} */ other) =>
      other.prose || grown.has(other) || (!passage.prose && lengthOf(other) > lengthOf(passage));
    if (passages.some((other, j) => outranks(other) && fainter(passage.tone, other.tone) && !(grew && j < i))) return false;
    if (grew) return true;
    if (calledInTurn(passage.blocks[0], prompt, /\b(suggest\w*|follow ?ups?|disclaimer|timestamp|avatar|author|sender)\b/i)) return false;
    if (i > 0 && passage.blocks.length === 1 && LABELS.disclaimer.test(text) && !kinship(passages[i - 1], passage).twins) return false;
    if (passage.prose) return true;
    const later = passages.slice(i + 1);
    const isName =
      lengthOf(passage) <= LABEL_LENGTH && later.some((other) => other.prose || grown.has(other) || lengthOf(other) > 2 * LABEL_LENGTH);
    const among = later.some(
      (other) =>
        other.prose && encloses(other.holder, passage.holder) && passages.slice(0, i).some((earlier) => earlier.holder === other.holder),
    );
    return among || !(isName || (LABELS.time.test(text) && passages.some(outranks)));
  });
}

/**
 * Joins passages that are parts of one text: in one holder, each in a wrapper of its own, or drawn by one component.
 * @param {Passage[]} passages
 * @param {Scene} scene
 */
function joinRuns(passages, { items, prompt }) {
  /** @type {Passage[][]} */
  const runs = [];
  for (const passage of passages) {
    const opener = runs.findIndex((run) => passage.prose && run[0].holder === passage.holder && !encloses(passage.holder, prompt));
    const before = runs.at(-1)?.at(-1);
    const resumed = runs.findLastIndex((run, i) =>
      run.some((earlier) => resumes(earlier, passage, runs.slice(i + 1).flat(), items, prompt)),
    );
    if (opener >= 0 && !(fainter(runs[opener][0].tone, passage.tone) || fainter(passage.tone, runs[opener][0].tone))) {
      runs.push([...runs.splice(opener).flat(), passage]);
    } else if (resumed >= 0) {
      const [run, ...cards] = runs.splice(resumed);
      runs.push([...run, ...cards.flat().filter(({ blocks }) => blocks[0].matches(anyOf("card", "media"))), passage]);
    } else if (before && continues(before, passage, items, prompt)) runs.at(-1)?.push(passage);
    else runs.push([passage]);
  }
  return runs;
}

/**
 * @param {Passage} before
 * @param {Passage} passage
 * @param {Item[]} items
 * @param {Element} prompt
 */
function continues(before, passage, items, prompt) {
  const { shared, twins, named, nested } = kinship(before, passage);
  const adjacent = items.indexOf(passage) === items.indexOf(before) + 1;
  const previous = items[items.indexOf(before) - 1];
  const afterThinkingLabel =
    previous !== undefined && LABELS.thinking.test(isPassage(previous) ? passageText(previous) : labelOf(previous));
  if (encloses(shared, prompt) || !passage.prose || !before.prose) return false;
  if (nested) {
    const inner = before.holder === shared ? passage : before;
    const [a, b] = [before, passage].map(({ blocks }) => blocks.find((block) => block.matches("p"))?.className);
    return adjacent && inner.blocks.length === 1 && (a === undefined || b === undefined || a === b);
  }
  if (!twins || panelHeader(items, before, passage)?.thinking || (adjacent && afterThinkingLabel)) return false;
  return adjacent ? before.blocks.length === 1 && passage.blocks.length === 1 : named;
}

/**
 * Whether a card or a tool's chip stands between two passages, as it does between two parts of one answer.
 * @param {Item[]} items
 * @param {Passage} earlier
 * @param {Passage} later
 */
function interrupted(items, earlier, later) {
  const between = items.slice(items.indexOf(earlier) + 1, items.indexOf(later));
  return between.some((item) => (isPassage(item) ? item.prose : !isIcon(item) && !LABELS.thinking.test(labelOf(item))));
}

/**
 * Whether a passage takes up an earlier one after a card.
 * @param {Passage} earlier
 * @param {Passage} passage
 * @param {Passage[]} between
 * @param {Item[]} items
 * @param {Element} prompt
 */
function resumes(earlier, passage, between, items, prompt) {
  const { shared, twins } = kinship(earlier, passage);
  const cards = between.every((card) => passageText(card).length <= 3 * LABEL_LENGTH && !kinship(card, passage).twins);
  return (
    twins &&
    passage.prose &&
    cards &&
    !encloses(shared, prompt) &&
    interrupted(items, earlier, passage) &&
    !panelHeader(items, earlier, passage)
  );
}

/**
 * Whether an earlier run is clearly something other than a part of the answer.
 * @param {Passage[]} run
 * @param {Passage[]} answer
 * @param {boolean} attested The answer grew, or has a toolbar.
 * @param {Scene} scene
 */
function leadsUpTo(run, answer, attested, { items, prompt, grown }) {
  const last = run[run.length - 1];
  const { shared } = kinship(last, answer[0]);
  const twins = run.some((passage) => kinship(passage, answer[0]).twins);
  const header = panelHeader(items, run[0], answer[0]);
  if (header?.thinking || (!last.prose && !grown.has(last) && answer[0].prose && attested)) return true;
  // Thinking has no headings, but a document that the answer is about does.
  const hasHeadings = run.flatMap(({ blocks }) => blocks).some((block) => block.matches("h1, h2, h3"));
  if (
    twins ||
    !attested ||
    hasHeadings ||
    (!header && interrupted(items, last, answer[0]) && !isPassage(items[items.indexOf(last) + 1] ?? last))
  )
    return false;
  // Two lone paragraphs side by side may as well be one answer, wrapped unevenly.
  const loneBlocks = last.blocks.length === 1 && answer[0].blocks.length === 1;
  return (
    header !== undefined ||
    encloses(shared, prompt) ||
    !loneBlocks ||
    (run.length === 1 &&
      !grown.has(last) &&
      passageText(last).length <= LABEL_LENGTH / 2 &&
      !/[.!?:。！？：]$/.test(passageText(last)) &&
      last.blocks[0].matches("p"))
  );
}
