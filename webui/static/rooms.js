// Keeping rooms: archiving and deleting.

import { actions } from "./actions.js";
import { api, current } from "./api.js";
import { forgetDraft } from "./composer.js";
import { openDialog, submitters } from "./dialogs.js";
import { byId, toast } from "./dom.js";

actions["archive-room"] = async ({ dataset }) => {
  const archived = dataset.archived === "true";
  await api("PATCH", `/rooms/${current.room}`, { archived });
  toast(archived ? "Archived. Search still finds it." : "Back in your rooms");
};

actions["delete-room"] = () => {
  byId("delete-name").textContent = byId("room-name").textContent;
  openDialog("delete-dialog", {}, current.room);
};

submitters.delete = async (_, room) => {
  await api("DELETE", `/rooms/${room}`);
  forgetDraft(room);
  toast("Room deleted");
};
