// Catches what a site's Copy button writes, so that the user's clipboard is never touched.
// This alone runs in the page's own world.

/** @typedef {{ text: Promise<string>, restore: () => void }} CopyTrap */

/**
 * "arm" sets the trap and says whether it holds. "collect" waits for the text and removes it.
 * @param {"arm" | "collect"} step
 */
export async function trapCopy(step) {
  const slot = Symbol.for("parley.copy");
  const page = /** @type {Record<symbol, CopyTrap | undefined>} */ (/** @type {unknown} */ (globalThis));
  if (step === "collect") {
    const trap = page[slot];
    const text = await trap?.text;
    // Some sites write twice, so the trap outlasts the handler that sprang it.
    if (trap) setTimeout(trap.restore, 0);
    return text ?? "";
  }

  page[slot]?.restore();
  const { clipboard } = navigator;
  if (!clipboard) return false;
  /** @type {(text: string) => void} */
  let deliver = () => {};
  const text = new Promise((resolve) => {
    deliver = resolve;
  });
  /** @type {Partial<Clipboard>} */
  const hooks = {
    writeText: async (written) => deliver(String(written)),
    async write(items) {
      const types = ["web text/markdown", "text/markdown", "text/plain"];
      const type = types.find((candidate) => items[0]?.types.includes(candidate));
      deliver(type ? await (await items[0].getType(type)).text() : "");
    },
  };
  // Chrome writes whatever a handler of the real event sets, so the page gets a harmless one.
  const { execCommand } = document;
  /** @type {Document["execCommand"]} */
  const fakeCommand = (command, ...rest) => {
    if (command.toLowerCase() !== "copy") return execCommand.call(document, command, ...rest);
    const clipboardData = new DataTransfer();
    const source = document.activeElement ?? document.body;
    source.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true }));
    deliver(clipboardData.getData("text/plain") || (source instanceof HTMLTextAreaElement ? source.value : String(getSelection())));
    return true;
  };

  /** @type {[object, string, unknown][]} */
  const patches = [
    [clipboard, "writeText", hooks.writeText],
    [clipboard, "write", hooks.write],
    [document, "execCommand", fakeCommand],
  ];
  const originals = patches.map(([owner, name]) => Object.getOwnPropertyDescriptor(owner, name));
  const trap = {
    text,
    restore() {
      if (page[slot] !== trap) return;
      delete page[slot];
      deliver("");
      patches.forEach(([owner, name], i) => {
        const original = originals[i];
        if (original) Reflect.defineProperty(owner, name, original);
        else Reflect.deleteProperty(owner, name);
      });
    },
  };
  page[slot] = trap;
  // If Parley dies now, the user's own copying must work again.
  setTimeout(trap.restore, 5000);
  for (const [owner, name, value] of patches) Reflect.defineProperty(owner, name, { value, configurable: true, writable: true });
  return patches.every(([owner, name, value]) => Reflect.get(owner, name) === value);
}
