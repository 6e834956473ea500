// The real editor libraries, set up as the sites have them. Tests bundle this into the replica.
// Each editor reports its own state, which is what the sites send, and not the page's text.

import { Editor } from "@tiptap/core";
import { baseKeymap } from "@tiptap/pm/commands";
import { keymap } from "@tiptap/pm/keymap";
import { Fragment, Schema, Slice } from "@tiptap/pm/model";
import { EditorState } from "@tiptap/pm/state";
import { EditorView } from "@tiptap/pm/view";
import StarterKit from "@tiptap/starter-kit";
import Quill from "quill";

/** @typedef {import("../replica/web/types.js").MountEditor} MountEditor */

const schema = new Schema({
  nodes: {
    doc: { content: "paragraph+" },
    paragraph: { content: "inline*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    text: { group: "inline" },
    hardBreak: { group: "inline", inline: true, parseDOM: [{ tag: "br" }], toDOM: () => ["br"] },
  },
  marks: {
    literal: { parseDOM: [{ tag: "span[data-prompt-literal-paste]" }], toDOM: () => ["span", { "data-prompt-literal-paste": "" }, 0] },
  },
});

/**
 * @param {Schema} of
 * @param {string} text
 */
function paragraphs(of, text) {
  const marks = of.marks.literal ? [of.marks.literal.create()] : [];
  return text.split("\n").map((line) => of.node("paragraph", null, line ? of.text(line, marks) : undefined));
}

/**
 * @param {EditorView} view
 * @param {boolean} escapesTyped
 */
function wrap(view, escapesTyped) {
  const text = () => {
    /** @type {string[]} */
    const lines = [];
    view.state.doc.descendants((node) => {
      const escaped = escapesTyped && node.marks.length === 0;
      if (node.isTextblock || node.type.name === "hardBreak") lines.push("");
      else if (node.text) lines[lines.length - 1] += escaped ? node.text.replace(/[*_`]/g, "\\$&") : node.text;
    });
    return lines.join("\n");
  };
  /** @param {string} content */
  const set = (content) => view.dispatch(view.state.tr.replaceWith(0, view.state.doc.content.size, paragraphs(view.state.schema, content)));
  return { element: view.dom, text, set };
}

/** @type {Record<string, MountEditor>} */
const editors = {
  prosemirror(host, { attributes, escapesTyped = false }, changed) {
    /** @type {EditorView} */
    const view = new EditorView(host, {
      attributes,
      state: EditorState.create({ schema, plugins: [keymap(baseKeymap)] }),
      dispatchTransaction(transaction) {
        view.updateState(view.state.apply(transaction));
        changed();
      },
      // The current site takes a paste as literal text. The earlier one is left to the library, which loses blank lines.
      handlePaste(_, event) {
        if (!escapesTyped) return false;
        const pasted = Fragment.from(paragraphs(schema, event.clipboardData?.getData("text/plain") ?? ""));
        view.dispatch(view.state.tr.replaceSelection(new Slice(pasted, 1, 1)));
        return true;
      },
    });
    return wrap(view, escapesTyped);
  },
  tiptap(host, { attributes }, changed) {
    return wrap(new Editor({ element: host, extensions: [StarterKit], editorProps: { attributes }, onUpdate: changed }).view, false);
  },
  quill(host, { attributes }, changed) {
    const quill = new Quill(host, { formats: [] });
    for (const [name, value] of Object.entries(attributes)) quill.root.setAttribute(name, value);
    quill.on("text-change", changed);
    return { element: quill.root, text: () => quill.getText().slice(0, -1), set: (text) => void quill.setText(`${text}\n`) };
  },
};

/** @type {MountEditor} */
export const mountEditor = (host, options, changed) => editors[options.kind](host, options, changed);
