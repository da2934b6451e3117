import { call } from "./call.js";
import { desk, on, wholeText } from "./desk.js";

// Counted from the first unsaved change, so that steady typing is saved too.
const DELAY = 400;
const RETRY_DELAY = 1500;

/** Saves every change, one request at a time. Returns a function that resolves once all is saved. */
export function startAutosave(server, { onState, onSaved }) {
  let content = false;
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

  async function save() {
    const { draft } = desk;
    const [hadContent, names] = [content, view];
    [content, view] = [false, new Set()];
    try {
      const saved = await call(server.save_draft, {
        id: draft.id,
        revision: draft.revision,
        tab: desk.tab,
        content: hadContent ? { text: wholeText(), rules: draft.rules } : null,
        view: Object.fromEntries([...names].map((name) => [name, draft.view[name]])),
      });
      const forked = saved.id !== draft.id;
      if (forked) view = new Set(Object.keys(draft.view));
      Object.assign(draft, { id: saved.id, revision: saved.revision });
      onSaved(saved.titles, forked);
    } catch (error) {
      content ||= hadContent;
      view = new Set([...view, ...names]);
      onState("failed", error.message);
      throw error;
    } finally {
      saving = null;
    }
    onState(content ? "saving" : "saved");
  }

  async function flush() {
    do await (saving ??= isDirty() ? save() : null);
    while (saving);
    if (isDirty()) schedule();
  }

  function contentChanged() {
    if (!content) onState("saving");
    content = true;
    schedule();
  }

  on("typed", contentChanged);
  on("rules", contentChanged);
  on("view", (name) => {
    view.add(name);
    schedule();
  });
  addEventListener("beforeunload", (event) => {
    if (content || saving) event.preventDefault();
    flush().catch(() => {});
  });

  return async () => {
    while (isDirty() || saving) await flush();
  };
}
