import { applyPreferences } from "./actions.js";
import { current, signIn } from "./api.js";
import { loadDraft } from "./composer.js";
import { connect } from "./feed.js";
import { applyPatches } from "./patch.js";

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
  applyPatches(patches, newRoom);
  const name = document.getElementById("room-name")?.textContent;
  document.title = name ? `${name} · Parley` : "Parley";
});
