// The text area itself.

import {
  defaultKeymap, drawSelection, EditorState, EditorView, history, historyKeymap, isolateHistory, keymap, placeholder,
} from "./codemirror.js";
import { desk, emit, setView } from "./desk.js";

const emitting = (key, event, detail) => ({ key, run: () => (emit(event, detail), true) });
const accepting = [1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((number) =>
  // Some browsers keep Alt+digit for their tabs. On a Mac it types a character, so Ctrl stands in.
  [{ ...emitting(`Alt-${number}`, "accept", number - 1), mac: `Ctrl-${number}` },
    emitting(`Ctrl-Shift-${number}`, "accept", number - 1)]);

const extensions = [
  history(),
  drawSelection(),
  EditorView.lineWrapping,
  placeholder("Begin your story here, or open a file."),
  EditorView.contentAttributes.of({ "aria-label": "Draft text", spellcheck: "true" }),
  keymap.of([emitting("Mod-Enter", "ask"), emitting("Escape", "stop"), ...accepting, ...historyKeymap, ...defaultKeymap]),
  EditorView.updateListener.of((update) => {
    if (update.docChanged) emit("typed");
    if (update.docChanged || update.selectionSet) {
      setView("cursor", update.state.selection.main.head);
      emit("moved");
    }
  }),
];

export function showText(parent, text, cursor) {
  desk.editor ??= new EditorView({ parent });
  const doc = EditorState.create({ doc: text }).doc;
  const anchor = Math.min(cursor ?? doc.length, doc.length);
  desk.editor.setState(EditorState.create({ doc, selection: { anchor }, extensions }));
  desk.editor.dispatch({ effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  desk.editor.focus();
}

/** Inserts after the cursor or selection, as one undo step. */
export function insert(text) {
  const from = desk.editor.state.selection.main.to;
  const inserted = desk.editor.state.toText(text);
  desk.editor.dispatch({
    changes: { from, insert: inserted },
    selection: { anchor: from + inserted.length },
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
  desk.editor.focus();
}
