// Each site's model picker.

import { html, when } from "../markup.js";
import { label } from "../redesign.js";

/** @typedef {import("../types.js").Picker} Picker */
/** @typedef {import("../types.js").PickerState} PickerState */

/**
 * @param {PickerState} state
 * @param {string} name
 * @param {string} [detail]
 */
const radioItem = (state, name, detail = "For everyday work") =>
  html`<div role="menuitemradio" aria-checked="${state.model === name}" ref="model ${name}"><div>${name}</div><div>${detail}</div></div>`;

/** @param {PickerState} state @param {import("../markup.js").Markup} items */
const menu = (state, items) => when(state.view, html`<div role="menu" class="popup">${items}</div>`);

const EFFORTS = ["Instant", "Medium", "High"];

/** @type {Picker} The button names only the effort. */
export const chatgptShell = {
  models: ["GPT-5.6", "GPT-5.5", "GPT-5.5 mini"],
  draw: (
    state,
  ) => html`<button type="button" data-composer-navigation-target="reasoning" aria-haspopup="menu" aria-expanded="${state.view !== ""}" aria-label="${label("Select ChatGPT model")}" ref="picker">${EFFORTS[state.level]}</button>
    ${menu(
      state,
      state.view === "more"
        ? html`${chatgptShell.models.map((name) => radioItem(state, name))}`
        : html`<button type="button" data-model-picker-view-toggle ref="more">${state.model}</button>
          <div role="slider" tabindex="0" aria-valuemin="0" aria-valuemax="2" aria-valuenow="${state.level}" aria-valuetext="${EFFORTS[state.level]}" ref="slider">●</div>`,
    )}`,
};

/** @type {Picker} */
export const chatgptClassic = {
  models: ["GPT-5.3 Instant", "GPT-5.6 Thinking"],
  thinks: ({ model }) => model.endsWith("Thinking"),
  draw: (
    state,
  ) => html`<button type="button" data-testid="model-switcher-dropdown-button" aria-haspopup="menu" aria-label="Model selector, current model is ${state.model}" ref="picker">ChatGPT</button>
    ${menu(state, html`${chatgptClassic.models.map((name) => html`<div role="menuitem" ref="model ${name}"><span>${name}</span></div>`)}`)}`,
};

/** @type {Picker} */
export const claude = {
  models: ["Sonnet 4.6", "Haiku 4.5", "Sonnet 4.5"],
  draw(state) {
    const shown = `${state.model}${state.level ? " Adaptive" : ""}`;
    return html`<button type="button" data-testid="model-selector-dropdown" aria-haspopup="menu" aria-label="Model: ${shown}" ref="picker"><div>${shown}</div></button>
    ${menu(
      state,
      html`<div role="menuitemradio" aria-checked="false"><div>Opus 4.6</div><span>Upgrade</span></div>
      ${radioItem(state, "Sonnet 4.6")}${radioItem(state, "Haiku 4.5", "Fastest for quick answers")}
      <div role="menuitem" ref="switch"><div>Adaptive thinking</div><span role="switch" aria-checked="${state.level > 0}">◐</span></div>
      <div role="menuitem" aria-haspopup="menu" ref="more">More models</div>${when(state.view === "more", radioItem(state, "Sonnet 4.5"))}`,
    )}`;
  },
};

/** @type {Picker} */
export const gemini = {
  models: ["3.5 Flash", "3.5 Flash-Lite", "3.1 Pro"],
  draw(state) {
    /** @param {string} name @param {string} ref @param {boolean} chosen */
    const item = (name, ref, chosen) =>
      html`<gem-menu-item class="${when(chosen, "selected")}" ref="${ref}"><span class="label">${name}</span></gem-menu-item>`;
    const short = state.model.split(" ")[1];
    return html`<button type="button" data-test-id="bard-mode-menu-button" aria-haspopup="true" aria-label="Open mode picker, currently ${short}" ref="picker">
      <span class="picker-primary-text">${short}</span></button>
      ${when(
        state.view,
        html`<gem-menu class="popup">${gemini.models.map((name) => item(name, `model ${name}`, state.model === name))}${item("Thinking level", "more", false)}
        ${when(state.view === "more", html`<gem-menu>${["Standard", "Extended"].map((name, level) => item(name, `level ${level}`, state.level === level))}</gem-menu>`)}</gem-menu>`,
      )}`;
  },
};

/** @param {PickerState} state */
const toggles = (
  state,
) => html`<div role="button" class="ds-toggle-button ${when(state.level, "ds-toggle-button--selected")}" ref="switch">DeepThink</div>
  <div role="button" class="ds-toggle-button">Search</div>`;

/** @type {Picker} Its modes have been merged into one. */
export const deepseekMerged = { models: [""], draw: toggles };

/** @type {Picker} The modes are offered in a new chat only. */
export const deepseekModes = {
  models: ["Instant", "Expert"],
  draw: (state) =>
    html`${when(
      !state.begun,
      deepseekModes.models.map(
        (name, i) =>
          html`<span role="radio" data-model-type="${i ? "expert" : "default"}" aria-checked="${state.model === name}" ref="model ${name}">${name}</span>`,
      ),
    )}${toggles(state)}`,
};

/** @type {Picker} Nothing in the menu says which mode needs an upgrade. */
export const grok = {
  models: ["Auto", "Fast", "Expert", "Heavy"],
  upgradeOnly: "Heavy",
  thinks: ({ model }) => model === "Expert",
  draw: (
    state,
  ) => html`<button type="button" id="model-select-trigger" aria-haspopup="menu" aria-label="${label("Model select")}" ref="picker"><span>${state.model}</span></button>
    ${menu(state, html`${grok.models.map((name) => html`<div role="menuitem" ref="model ${name}"><span>${name}</span><span>A way to answer</span></div>`)}`)}`,
};
