// What the panels share: the open draft, and word of its changes.

const listeners = {};

export const desk = {
  tab: crypto.randomUUID(),
  /** {id, title, revision, rules, view}; the text itself is in `editor`. */
  draft: null,
  editor: null,
  /** The training runs that have an adapter. */
  runs: [],
  /** Resolves to whether the rules can be met. If not, the rules panel says why. */
  checkRules: async () => true,
};

/** Events: opened, typed, moved, rules, rules-settled, view, ask, stop, dealt, accept, model, runs. */
export function on(event, listener) {
  (listeners[event] ??= []).push(listener);
  // Panels load in any order.
  if (event === "opened" && desk.draft) listener();
}

export function emit(event, detail) {
  for (const listener of listeners[event] ?? []) listener(detail);
}

export function setView(name, value) {
  desk.draft.view[name] = value;
  emit("view", name);
}

/** A rule that is still blank is left out, and is no mistake. */
function isFilled(row) {
  if ("words" in row) return /[^\s,;、，；]/.test(row.words);
  if (row.kind === "examples") return Boolean((row.like + row.unlike).trim());
  if (row.kind === "classifier") return Boolean(row.model.trim() && row.label.trim());
  return row.pattern !== "";
}

export const filledRows = () => desk.draft.rules.filter(isFilled);

/** The rules as Python takes them. */
export const currentRules = () => filledRows().map(({ colour, ...rule }) => rule);

export const lengthChoice = () => desk.draft.view.length ?? "sentence";

export const notes = () => desk.draft.view.notes ?? "";

/** Text, not offsets: JavaScript and Python count characters differently. */
export function aroundCursor() {
  const { doc, selection } = desk.editor.state;
  const { to } = selection.main;
  return { text: doc.sliceString(0, to).toWellFormed(), after: doc.sliceString(to, to + 400).toWellFormed() };
}

export const wholeText = () => desk.editor.state.doc.toString().toWellFormed();
