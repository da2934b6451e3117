// The text area itself.

import { EditorState, EditorView, history, isolateHistory, placeholder } from "../codemirror.js";
import { desk, emit, setView } from "../desk.js";
import { language, t } from "../language.js";
import { acceptedField, acceptedRanges, acceptedText, markAccepted } from "./accepted.js";
import { lengthField } from "./counting.js";
import { finding } from "./finding.js";
import { ghostField } from "./ghost.js";
import { keys } from "./keys.js";
import { matchesField } from "./matches.js";
import { styling } from "./styling.js";

function announce(update) {
  const { state, startState } = update;
  if (update.docChanged) emit("typed", update);
  if (state.field(acceptedField) !== startState.field(acceptedField)) setView("accepted", acceptedRanges(state));
  if (update.docChanged || update.selectionSet) {
    setView("cursor", state.selection.main.head);
    setView("anchor", state.selection.main.anchor);
    emit("moved");
  }
  if (state.field(ghostField) !== startState.field(ghostField)) emit("ghost");
  if (update.viewportChanged) emit("scrolled");
}

const extensions = [
  history({ minDepth: 1000 }),
  EditorView.lineWrapping,
  placeholder(t("Begin your story here, or open a file from Drafts.")),
  EditorView.contentAttributes.of({ "aria-label": t("Draft text"), spellcheck: "true", lang: language, tabindex: 0 }),
  // The line being written stays clear of the paper's edge.
  EditorView.scrollMargins.of(() => ({ bottom: 70 })),
  [keys, finding, styling, lengthField, ghostField, matchesField],
  EditorView.updateListener.of(announce),
];

const paper = Promise.withResolvers();
export const paperIsUp = paper.promise;

export function putUpPaper(parent) {
  // Until a draft is open, there is nowhere to save a key.
  desk.editor = new EditorView({ parent, extensions: EditorView.editable.of(false) });
  parent.prepend(desk.editor.dom);
  paper.resolve();
}

export function showText(text, view) {
  const { doc } = EditorState.create({ doc: text });
  const head = Math.min(view.cursor ?? doc.length, doc.length);
  const selection = { anchor: Math.min(view.anchor ?? head, doc.length), head };
  desk.editor.setState(EditorState.create({ doc, selection, extensions: [extensions, acceptedText(view.accepted ?? [])] }));
  desk.editor.dispatch({ effects: EditorView.scrollIntoView(head, { y: "center" }) });
  desk.editor.focus();
}

/** As one undo step. */
export function replaceText(insert, accepted) {
  const { doc, selection } = desk.editor.state;
  desk.editor.dispatch({
    changes: { from: 0, to: doc.length, insert },
    selection: { anchor: Math.min(selection.main.head, insert.length) },
    effects: accepted.map(([from, to]) => markAccepted.of({ from, to })),
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
}
