// The composer's Research switch, and answers to a reply's question.

import { api } from "./api.js";
import { byId, messageOf, toast } from "./dom.js";
import { t } from "./language.js";

const button = byId("research", HTMLButtonElement);
const note = byId("research-note");

/** @param {boolean} on */
function set(on) {
  button.ariaPressed = String(on);
  note.hidden = !on;
}

/** What the switch adds to a post. */
export const researchFields = () => (button.ariaPressed === "true" ? { runner: "research" } : {});

/** A room opens with the switch off, so that nothing goes to a search provider unasked. */
export async function resetResearch() {
  set(false);
  const { searches_go_to: destination } = await api("GET", "/research").catch(() => ({}));
  button.hidden = !destination;
  note.textContent = button.title = t("Members can search and read the web. Their queries go to %s.", destination);
}

button.onclick = () => {
  set(button.ariaPressed !== "true");
  byId("draft").focus();
};

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.dataset.question) return;
  event.preventDefault();
  const id = form.closest("[data-message]")?.getAttribute("data-message");
  try {
    await api("POST", `/messages/${id}/answer`, { question: form.dataset.question, text: new FormData(form, event.submitter).get("text") });
  } catch (error) {
    toast(messageOf(error));
  }
});
