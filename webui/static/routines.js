// The lists of monitors and recipes.

import { actions } from "./actions.js";
import { api, current } from "./api.js";
import { field, openDialog, submitters } from "./dialogs.js";
import { byId, create } from "./dom.js";
import { locales, t, translated } from "./language.js";
import { listRecipes, openTask } from "./tasks.js";

/**
 * @typedef {{ id: string, name: string, url: string, every: string, below?: number, above?: number, change?: number,
 *   value?: number, checked_at?: string, problem?: string }} Monitor
 */

/**
 * @param {string} name
 * @param {string[]} lines
 * @param {string} subject
 * @param {Record<string, string>} buttons Labels, by action.
 */
function row(name, lines, subject, buttons) {
  const notes = lines.filter(Boolean).map((line) => create("div", { class: "muted" }, line));
  const controls = Object.entries(buttons).map(([action, label]) =>
    create("button", { type: "button", class: "button", "data-action": action, "data-subject": subject }, label),
  );
  return create("li", {}, create("div", {}, create("strong", {}, name), ...notes), ...controls);
}

/** @param {Monitor} m */
async function monitorRow(m) {
  const rules = [
    m.below !== undefined && t("Below %s", m.below),
    m.above !== undefined && t("Above %s", m.above),
    m.change !== undefined && t("A move of %s", m.change),
    t("Every %s", m.every),
  ];
  const checked = m.checked_at ? t("Checked %s", new Date(m.checked_at).toLocaleString(locales)) : t("Not checked yet");
  const lines = [m.url, rules.filter(Boolean).join(" · "), checked, await translated(m.problem)];
  return row(m.value === undefined ? m.name : `${m.name}: ${m.value}`, lines, m.id, {
    "check-monitor": t("Check now"),
    "remove-monitor": t("Remove"),
  });
}

/** @param {import("./tasks.js").Recipe} r */
const recipeRow = async (r) =>
  row(r.name, [r.goal, r.url, await translated(r.problem)], r.name, { "replay-recipe": t("Replay"), "remove-recipe": t("Remove") });

/**
 * @param {string} id
 * @param {Promise<Node>[]} rows
 */
const fill = async (id, rows) =>
  byId(id).replaceChildren(...(rows.length > 0 ? await Promise.all(rows) : [create("li", { class: "muted" }, t("None"))]));

async function redraw() {
  const [{ monitors }, recipes] = await Promise.all([api("GET", `/monitors?room=${current.room}`), listRecipes()]);
  await Promise.all([fill("monitors", monitors.map(monitorRow)), fill("recipes", recipes.map(recipeRow))]);
}

/**
 * @param {string} method
 * @param {(subject: string) => string} path
 * @returns {import("./actions.js").Action}
 */
const thenRedraw = (method, path) => async (button) => {
  await api(method, path(encodeURIComponent(button.dataset.subject ?? "")));
  await redraw();
};

actions["open-routines"] = async (button) => {
  await redraw();
  button.closest("dialog")?.close();
  openDialog("routines-dialog");
};
actions["check-monitor"] = thenRedraw("POST", (id) => `/monitors/${id}/check`);
actions["remove-monitor"] = thenRedraw("DELETE", (id) => `/monitors/${id}`);
actions["remove-recipe"] = thenRedraw("DELETE", (name) => `/recipes/${name}`);
actions["replay-recipe"] = (button) => {
  button.closest("dialog")?.close();
  return openTask({ recipe: button.dataset.subject });
};
actions["new-monitor"] = () => openDialog("monitor-dialog", {});

submitters.monitor = async (form) => {
  const texts = ["url", "label", "selector", "every"].map((name) => [name, field(form, name).value]);
  const limits = ["below", "above", "change"].map((name) => [
    name,
    field(form, name).value === "" ? null : field(form, name).valueAsNumber,
  ]);
  const { id } = await api("POST", `/rooms/${current.room}/monitors`, Object.fromEntries([...texts, ...limits]));
  // A label that finds nothing should show now, and not after three failed checks.
  api("POST", `/monitors/${id}/check`).then(redraw, redraw);
  await redraw();
};
