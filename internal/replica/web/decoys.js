// What a redesign adds that looks like a composer, a prompt or a reply, and is not.

import { html, when } from "./markup.js";
import { design, label } from "./redesign.js";

/** @param {string} place */
export const searchBox = (place) =>
  when(
    design.search === place,
    place === "header"
      ? html`<textarea rows="1" style="height: 32px" placeholder="${label("Search chats")}"></textarea>`
      : html`<div contenteditable="true" style="height: 32px" aria-label="${label("Search chats")}"></div>`,
  );

/** @param {import("./types.js").Turn} turn */
export const byline = (turn) =>
  when(design.byline, html`<div><div>Assistant</div><div style="font-size: 12px">10:4${turn.index % 10}</div></div>`);

const FOLLOW_UPS = ["Would you like a summary of the main risks?", "Shall I compare this with another approach?"];

/** @param {import("./types.js").Turn} turn */
export const afterword = (turn) => html`
  ${when(turn.toolbar && design.suggestions === "buttons", html`<ul>${FOLLOW_UPS.map((text) => html`<li><button>${text}</button></li>`)}</ul>`)}
  ${when(turn.toolbar && design.suggestions === "text", html`<div>${FOLLOW_UPS.map((text) => html`<p>${text}</p>`)}</div>`)}
  ${when(turn.answered && design.disclaimer === "small", html`<p style="font-size: 12px">Tarkista tärkeät tiedot aina myös muualta.</p>`)}
  ${when(turn.toolbar && design.disclaimer === "plain", html`<div><p>Answers come from a machine, so weigh them with care.</p></div>`)}`;
