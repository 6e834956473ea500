// Composers that need no library, for the demo and for the site whose own is a textarea.

/** @type {import("./types.js").MountEditor} */
export function mountPlainEditor(host, { kind, attributes }, changed) {
  const element = document.createElement(kind === "textarea" ? "textarea" : "div");
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  host.append(element);

  if (element instanceof HTMLTextAreaElement) {
    // As in a controlled component, only an input event changes what is sent.
    let state = "";
    element.oninput = () => {
      state = element.value;
      changed();
    };
    const set = (/** @type {string} */ text) => {
      element.value = text;
      state = text;
    };
    return { element, text: () => state, set };
  }

  const text = () => [...element.childNodes].map((line) => line.textContent).join("\n");
  /** @param {string} content */
  const set = (content) => {
    element.replaceChildren();
    for (const line of content.split("\n")) element.appendChild(document.createElement("p")).append(line || document.createElement("br"));
  };
  element.contentEditable = "true";
  element.oninput = changed;
  element.onpaste = (event) => {
    event.preventDefault();
    set(text() + (event.clipboardData?.getData("text/plain") ?? ""));
    changed();
  };
  set("");
  return { element, text, set };
}
