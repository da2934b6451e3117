import { call } from "./call.js";
import { desk, on, slice, wholeText } from "./desk.js";

// Counted from the first unsaved change, so that steady typing is saved too.
const DELAY = 300;
const RETRY_DELAY = 1500;

/** One edit that covers all the changes, and cuts no emoji in half: [start, end, text]. */
function covering(changes) {
  let [start, kept] = [changes.length, 0];
  changes.iterChangedRanges((from, to) => ([start, kept] = [Math.min(start, from), changes.length - to]));
  const { doc } = desk.editor.state;
  if (start && /[\ud800-\udbff]/.test(doc.sliceString(start - 1, start))) start -= 1;
  if (/[\udc00-\udfff]/.test(doc.sliceString(doc.length - kept, doc.length - kept + 1))) kept -= 1;
  return [start, changes.length - kept, slice(start, doc.length - kept)];
}

/** Saves every change, one request at a time. Returns a function that resolves once all is saved. */
export function startAutosave(server, { onState, onForked }) {
  /** Whether the text, rules, notes or brief have changed. Two tabs can be in conflict over these. */
  let content = false;
  let changes = null;
  /** Set when it is not certain which text the store holds. */
  let needsWhole = false;
  let view = new Set();
  let timer = null;
  let saving = null;
  const isDirty = () => content || view.size > 0;

  function schedule(delay = DELAY) {
    timer ??= setTimeout(() => {
      timer = null;
      flush().catch(() => schedule(RETRY_DELAY));
    }, delay);
  }

  async function saveContent(draft, values) {
    const change = needsWhole ? wholeText() : changes && covering(changes);
    const { id, revision, rules } = draft;
    [changes, needsWhole] = [null, true];
    const { length } = desk.editor.state.doc;
    const saved = await call(server.save_draft, { id, revision, tab: desk.tab, change, length, rules, view: values });
    if (!saved) return false;
    needsWhole = false;
    Object.assign(draft, saved);
    if (saved.id === id) return true;
    view = new Set(Object.keys(draft.view));
    onForked();
    return true;
  }

  async function save() {
    const { draft } = desk;
    const [hadContent, names] = [content, view];
    const values = Object.fromEntries([...names].map((name) => [name, draft.view[name]]));
    let isSaved = false;
    [content, view] = [false, new Set()];
    try {
      if (!hadContent) await call(server.save_view, { id: draft.id, view: values });
      isSaved = !hadContent || await saveContent(draft, values);
    } catch (error) {
      onState("failed", error.message);
      throw error;
    } finally {
      saving = null;
      if (!isSaved) [content, view] = [content || hadContent, new Set([...view, ...names])];
    }
    onState(content ? "saving" : "saved");
  }

  async function flush() {
    do await (saving ??= isDirty() ? save() : null);
    while (saving || needsWhole);
    if (isDirty()) schedule();
  }

  function contentChanged() {
    if (!content) onState("saving");
    content = true;
    schedule();
  }

  on("typed", (update) => {
    changes = changes?.compose(update.changes) ?? update.changes;
    contentChanged();
  });
  on("rules", contentChanged);
  on("view", (name) => {
    view.add(name);
    if (name === "notes" || name === "batch") contentChanged();
    schedule();
  });
  const saveNow = () => flush().catch(() => {});
  // A hidden tab's timers are slowed, and a window that closes gives no other warning.
  document.addEventListener("visibilitychange", saveNow);
  addEventListener("blur", saveNow);
  addEventListener("beforeunload", (event) => {
    if (content || saving) event.preventDefault();
    saveNow();
  });

  return async () => {
    while (isDirty() || saving) await flush();
  };
}
