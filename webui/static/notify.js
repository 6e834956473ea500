// Telling the user that a round has ended while they were elsewhere.

import { actions } from "./actions.js";
import { current } from "./api.js";
import { byId, toast } from "./dom.js";
import { t } from "./language.js";

/** @typedef {{ room: string, name: string, summary: string }} Ending */

const KEY = "parley.notify";
const bell = byId("notify");
let unseen = false;

const wanted = () => localStorage.getItem(KEY) === "on" && "Notification" in window && Notification.permission === "granted";
const away = () => document.hidden || !document.hasFocus();

function drawBell() {
  bell.ariaPressed = String(wanted());
}

/** The dot marks a round that ended unseen, and needs no permission. */
export function drawTitle() {
  const name = document.getElementById("room-name")?.textContent;
  document.title = `${unseen ? "● " : ""}${name ? `${name} · ` : ""}Parley`;
}

/** @param {Ending} ending */
export function announce({ room, name, summary }) {
  byId("announcer").textContent = t("%s: %s", name, summary);
  if (!away()) {
    if (room !== current.room) toast(t("%s: %s", name, summary));
    return;
  }
  unseen = true;
  if (!wanted()) return;
  // The tag makes several open pages show one notification.
  const options = { body: summary, tag: room, renotify: true };
  const notification = new Notification(name, options);
  notification.onclick = () => {
    focus();
    location.hash = room;
    notification.close();
  };
}

actions.notify = async () => {
  if (wanted()) {
    localStorage.removeItem(KEY);
    toast(t("Notifications are off"));
  } else if ("Notification" in window && (await Notification.requestPermission()) === "granted") {
    localStorage.setItem(KEY, "on");
    toast(t("You will be notified when a round ends in the background"));
  } else toast(t("The browser is blocking notifications. Allow them in this page's site settings, with Parley in a tab of its own."));
  drawBell();
};

addEventListener("focus", () => {
  unseen = false;
  drawTitle();
  drawBell();
});
drawBell();
