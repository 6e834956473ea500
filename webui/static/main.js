import { applyPreferences } from "./actions.js";
import { current, signIn } from "./api.js";
import { loadDraft } from "./composer.js";
import { connect } from "./feed.js";
import "./library.js";
import { applyPatches } from "./patch.js";
import { keepingReportState } from "./report.js";
import { restoreFlowForm } from "./start.js";

applyPreferences();
await signIn();

let drawn = false;
connect(({ room, patches }) => {
  const newRoom = !drawn || room !== current.room;
  drawn = true;
  current.room = room;
  if (newRoom) {
    if (room) history.replaceState(null, "", `#${room}`);
    loadDraft();
  }
  keepingReportState(newRoom, () => applyPatches(patches, newRoom));
  if (patches.some((patch) => patch.id === "view")) restoreFlowForm();
  const name = document.getElementById("room-name")?.textContent;
  document.title = name ? `${name} · Parley` : "Parley";
});
