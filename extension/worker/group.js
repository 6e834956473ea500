// Where member tabs go: one collapsed group, behind whatever the user is doing.

const TITLE = "Parley";
/** A Chrome with no window is usually quitting, and a new one would keep it alive. */
const QUIT_PATIENCE_MS = 3000;

/** Tabs are opened one at a time, or five at once would make five groups. */
let queue = Promise.resolve(0);

/** Opens a blank tab in the group, and returns its id. */
export function openGroupedTab() {
  queue = queue.then(open, open);
  return queue;
}

async function open() {
  const [group] = await chrome.tabGroups.query({ title: TITLE });
  const windowId = group?.windowId ?? (await someWindow());
  const tabId = /** @type {number} */ ((await chrome.tabs.create({ windowId, url: "about:blank", active: false })).id);
  try {
    await chrome.tabs.update(tabId, { autoDiscardable: false });
    const inGroup = group && (await chrome.tabs.group({ tabIds: tabId, groupId: group.id }).catch(() => undefined));
    // The group vanishes with its last tab, which may just have closed.
    const groupId = inGroup ?? (await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } }));
    // Collapsing the group would take the user out of a member's tab that they are looking at.
    const [shown] = await chrome.tabs.query({ windowId, active: true });
    await chrome.tabGroups.update(groupId, { title: TITLE, color: "purple", collapsed: shown?.groupId !== groupId });
  } catch {
    // Chrome refuses all this while the user drags a tab. Outside the group, ours works as well.
  }
  return tabId;
}

/** Returns the id of an ordinary window, making a minimised one if there is none. */
export async function someWindow() {
  const find = async () => {
    const windows = (await chrome.windows.getAll({ windowTypes: ["normal"] })).filter(({ incognito }) => !incognito);
    return windows.find(({ focused }) => focused) ?? windows[0];
  };
  let found = await find();
  if (!found) {
    await new Promise((resolve) => setTimeout(resolve, QUIT_PATIENCE_MS));
    found = (await find()) ?? (await chrome.windows.create({ state: "minimized" }));
  }
  return /** @type {number} */ (found?.id);
}

/**
 * Brings a tab in front, which only the user's own request leads to.
 * @param {number} tabId
 */
export async function show(tabId) {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
