// The screens that start a room or a flow.

import { actions, formOf } from "./actions.js";
import { api } from "./api.js";
import { field, submitters } from "./dialogs.js";
import { byId, create, messageOf } from "./dom.js";
import { language, locales, t, translated } from "./language.js";

/** @typedef {{ name: string, site: string, ready: boolean, by_hand: boolean, fits: boolean, needs: number, budget: number, error?: { code: string, message: string } }} Readiness */

const DRAFT_KEY = "parley.draft.flow";
const MAX_FILE_BYTES = 50 * 2 ** 20;

const flowForm = () => /** @type {HTMLFormElement | null} */ (document.querySelector('[data-form="flow"]'));

/** @param {HTMLFormElement} form */
async function lineUp(form) {
  const team = field(form, "team").value;
  if (team) return (await api("GET", "/teams")).teams.find((/** @type {{ name: string }} */ { name }) => name === team).members;
  /** @type {{ personas: { id: string, text: string }[] }} */
  const { personas } = await api("GET", "/personas").catch(() => ({ personas: [] }));
  const members = [...form.querySelectorAll('[name="site"]:checked')].map((box) => {
    const site = box.getAttribute("value");
    const persona = personas.find(({ id }) => id === field(form, `persona-${site}`).value)?.text;
    return { site, name: box.getAttribute("data-title"), persona };
  });
  if (members.length === 0) throw new Error(t("Choose at least one site."));
  return members;
}

/** @param {HTMLFormElement} form */
async function runRequest(form) {
  const text = field(form, "document").value;
  const name =
    form.dataset.file ??
    text
      .replace(/^[#\s]+/, "")
      .split("\n")[0]
      .replace(/\p{Cc}/gu, " ")
      .slice(0, 50)
      .toWellFormed();
  const flow = /** @type {HTMLSelectElement} */ (form.elements.namedItem("flow")).selectedOptions[0];
  return {
    flow: flow.value,
    // The server would name the room in English.
    name: language === "en" ? "" : [...t("%s: %s", flow.text, name).replace(/\p{Cc}/gu, " ")].slice(0, 70).join(""),
    members: await lineUp(form),
    files: [{ name: name.trim() || "document", text }],
    text: field(form, "note").value,
    rounds: Number(field(form, "rounds").value),
    close: field(form, "close").value,
  };
}

/**
 * @param {Readiness} member
 * @param {number} messages
 */
async function readinessRow(member, messages) {
  const share = t("%s of its %s characters", member.needs.toLocaleString(locales), member.budget.toLocaleString(locales));
  const problem =
    (await translated(member.error?.message)).replaceAll("`", "") ||
    (member.fits ? "" : t("The document does not fit: it needs %s.", share));
  const detail = problem || t("Up to %d messages to this site. The document takes %s.", messages, share);
  const remedies = /** @type {Record<string, [string, string]>} */ ({
    not_allowed: ["open-sites", t("Read the notice")],
    signed_out: ["sign-in", t("Sign in")],
  });
  const [action, label] = remedies[member.error?.code ?? ""] ?? [];
  return create(
    "li",
    {},
    create("strong", {}, member.name),
    create(
      "span",
      { class: `state ${member.ready ? "done" : "failed"}` },
      member.ready ? (member.by_hand ? t("By hand") : t("Ready")) : t("Not ready"),
    ),
    create(
      "span",
      { class: "muted" },
      detail,
      " ",
      action ? create("button", { type: "button", class: "link", "data-action": action, "data-sites": member.site }, label) : "",
    ),
  );
}

/**
 * @param {HTMLFormElement} form
 * @param {string} [startLabel] Offers to start, once there is a preflight to read.
 */
function offerStart(form, startLabel) {
  const start = field(form, "start");
  start.hidden = !startLabel;
  start.textContent = startLabel ?? "";
  form.querySelector('[type="submit"]')?.classList.toggle("primary", !startLabel);
  start.classList.add("primary");
}

/** @param {HTMLFormElement} form */
function changed(form) {
  form.querySelector(".line-up")?.toggleAttribute("hidden", field(form, "team").value !== "");
  if (form !== flowForm()) return;
  const { dataset } = /** @type {HTMLSelectElement} */ (form.elements.namedItem("flow")).selectedOptions[0];
  field(form, "description").value = dataset.description ?? "";
  for (const name of ["rounds", "close"])
    field(form, name)
      .closest("label")
      ?.toggleAttribute("hidden", !(name in dataset));
  byId("preflight").replaceChildren();
  offerStart(form);
  try {
    sessionStorage.setItem(DRAFT_KEY, field(form, "document").value);
  } catch {
    sessionStorage.removeItem(DRAFT_KEY); // Too large to keep, and an older text would mislead.
  }
}

/** Puts back a document that was pasted before a reload or a reconnect. */
export function restoreFlowForm() {
  const form = flowForm();
  if (form) field(form, "document").value = sessionStorage.getItem(DRAFT_KEY) ?? "";
}

/**
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {string} name
 */
function setDocument(form, text, name) {
  field(form, "document").value = text;
  form.dataset.file = name;
  changed(form);
}

/**
 * @param {HTMLFormElement} form
 * @param {File} file
 */
async function loadFile(form, file) {
  field(form, "error").value = "";
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error(t("It is larger than the limit of 50 MB."));
    setDocument(form, (await api("POST", "/text", file)).text, file.name);
  } catch (error) {
    field(form, "error").value = t("%s: %s", file.name, messageOf(error));
  }
}

submitters.room = async (form) => {
  const name = field(form, "name");
  const room = { name: name.value.trim() || name.placeholder, members: await lineUp(form), temporary: field(form, "temporary").checked };
  location.hash = (await api("POST", "/rooms", room)).id;
};

submitters.flow = async (form) => {
  byId("preflight").replaceChildren(create("p", { class: "state working" }, t("Looking at each site. Nothing is sent.")));
  try {
    /** @type {{ members: Readiness[], messages: Record<string, number> }} */
    const { members, messages } = await api("POST", "/preflight", await runRequest(form));
    const rows = await Promise.all(members.map((member) => readinessRow(member, messages[member.site] ?? 0)));
    byId("preflight").replaceChildren(create("ul", { class: "readiness" }, ...rows));
    const ready = members.filter((member) => member.ready).length;
    if (ready > 0) offerStart(form, ready === members.length ? t("Start") : t("Start, with %d of %d ready", ready, members.length));
    form.querySelector(".form-actions")?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    byId("preflight").replaceChildren();
    throw error;
  }
};

actions["start-flow"] = async (button) => {
  location.hash = (await api("POST", "/runs", await runRequest(formOf(button)))).room_id;
  sessionStorage.removeItem(DRAFT_KEY);
};
actions["choose-file"] = (button) => field(formOf(button), "file").click();
actions["use-sample"] = (button) => setDocument(formOf(button), button.dataset.text ?? "", "checkout-design.md");

addEventListener("input", ({ target }) => {
  const form = target instanceof Element ? target.closest("#view form") : null;
  if (!(form instanceof HTMLFormElement)) return;
  const file = target instanceof HTMLInputElement ? target.files?.[0] : undefined;
  if (file) loadFile(form, file);
  else changed(form);
});
addEventListener("dragover", (event) => {
  if (flowForm()) event.preventDefault();
});
addEventListener("drop", (event) => {
  const form = flowForm();
  const file = event.dataTransfer?.files[0];
  if (!form || !file) return;
  event.preventDefault();
  loadFile(form, file);
});
