// What the panels share: the open draft, and word of its changes.

// More than the model reads. The start moves in the same steps as the model's window, which keeps its cache valid.
const [SENT_UNITS, SENT_STEP] = [8192, 1024];
const listeners = {};

export const desk = {
  tab: crypto.randomUUID(),
  /** {id, title, revision, rules, view}; the text itself is in `editor`. */
  draft: null,
  editor: null,
  isModelReady: false,
  /** The training runs that have an adapter. */
  runs: [],
  /** Resolves to whether the rules can be met. If not, the rules panel says why. */
  checkRules: async () => true,
  /** Resolves once every change is saved. */
  saveAll: async () => {},
  /** Resolves once every edit to a batch's lines is saved. */
  saveLines: async () => {},
  /** Makes a draft from {title, text, rules, view}, and opens it. */
  create: async () => {},
};

/**
 * Events: opened, typed, moved, scrolled, ghost, rules, rules-settled, view, model, runs, dealt;
 * and the commands ask, fill, stop, accept, browse and outline.
 */
export function on(event, listener) {
  (listeners[event] ??= []).push(listener);
  // Panels load in any order.
  if (event === "opened" && desk.draft) listener();
}

/** Returns whether a listener did, which tells a key binding that the key was used. */
export const emit = (event, detail) => (listeners[event] ?? []).map((listener) => listener(detail)).includes(true);

/** Gives a reply up, with no message, if another draft has been opened by the time that it comes. */
export async function forThisDraft(promise) {
  const { draft } = desk;
  const reply = await promise;
  if (draft !== desk.draft) throw new Error("");
  return reply;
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

export const colours = () => filledRows().map((row) => row.colour);

/** The rules as Python takes them. */
export const currentRules = () => filledRows().map(({ colour, ...rule }) => rule);

export const asRows = (rules) => rules.map((rule, colour) => ({ ...rule, colour }));

export const lengthChoice = () => desk.draft.view.length ?? "sentence";

export const isBatch = () => desk.draft.view.mode === "batch";

export const notes = () => desk.draft.view.notes ?? "";

export const slice = (from, to) => desk.editor.state.sliceDoc(Math.max(0, from), to).toWellFormed();

export const wholeText = () => slice(0);

/** The selection, without the white space at its edges. */
export function selected({ from, to } = desk.editor.state.selection.main) {
  const text = slice(from, to);
  if (!text.trim()) return { from: to, to };
  return { from: to - text.trimStart().length, to: from + text.trimEnd().length };
}

/** Text, not offsets: JavaScript and Python count characters differently. */
export function textBefore(position = selected().from) {
  return slice(Math.floor((position - SENT_UNITS) / SENT_STEP) * SENT_STEP, position);
}
