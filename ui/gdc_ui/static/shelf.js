// The list of drafts.

import { call } from "./call.js";
import { desk } from "./desk.js";
import { button, entry, offerUndo, reporting, setText } from "./dom.js";
import { onFilePicked, save } from "./files.js";
import { t, when } from "./language.js";

const MAX_FILE_MEGABYTES = 32;

export function startShelf(parts, server, open) {
  /** Listing and backing up go ahead even if saving fails, since they may be the way to rescue the rest. */
  const acting = (action, needsSaving = true) => () => reporting(parts.shelfProblem, async () => {
    await desk.saveAll().catch((error) => needsSaving && Promise.reject(error));
    await action();
    if (parts.shelf.open) await list();
  });

  function leave() {
    parts.shelf.close();
    desk.editor.focus();
  }

  async function go(id) {
    if (id !== desk.draft.id) await open(id);
    leave();
  }

  async function remove({ id, title }) {
    const wasOpen = id === desk.draft.id;
    await call(server.set_draft_deleted, { id, deleted: true });
    if (wasOpen) await open(null);
    offerUndo(parts.done, t("Deleted “{title}”.", { title }), acting(async () => {
      await call(server.set_draft_deleted, { id, deleted: false });
      if (wasOpen) await open(id);
    }));
    parts.done.querySelector("button").focus();
  }

  async function erase({ id, title }) {
    if (!confirm(t("Erase “{title}”, with its snapshots and suggestions? This cannot be undone.", { title }))) return;
    await call(server.erase_draft, { id });
    setText(parts.done, "");
  }

  function line(draft) {
    const { id, title, state } = draft;
    const saved = draft.saved_at ? when(draft.saved_at) : "";
    if (state === "deleted") {
      const restore = acting(() => call(server.set_draft_deleted, { id, deleted: false }));
      return entry(title, saved, button(t("Restore"), restore), button(t("Erase"), acting(() => erase(draft))));
    }
    const item = entry(button(title, acting(() => go(id)), "link"), saved,
      button(t("Duplicate"), acting(() => call(server.duplicate_draft, { id }))),
      button(t("Delete"), acting(() => remove(draft))));
    item.ariaCurrent = id === desk.draft.id;
    return item;
  }

  async function list() {
    const drafts = await call(server.list_drafts);
    parts.list.replaceChildren(...drafts.filter(({ state }) => state === "open").map(line));
    parts.deleted.replaceChildren(...drafts.filter(({ state }) => state === "deleted").map(line));
    parts.bin.hidden = !parts.deleted.children.length;
  }

  parts.browse.onclick = () => {
    setText(parts.done, "");
    parts.shelf.showModal();
    acting(() => {}, false)();
  };
  parts.create.onclick = acting(() => desk.create({ title: t("Untitled") }).then(leave));
  parts.open.onclick = () => parts.file.click();
  onFilePicked(parts.file, MAX_FILE_MEGABYTES, parts.shelfProblem, async (file) => go(await call(server.import_draft, file)));
  parts.backUp.onclick = acting(async () => {
    setText(parts.done, t("Packing…"));
    const href = await call(server.back_up).finally(() => setText(parts.done, ""));
    save(`GDC Writer ${new Date().toLocaleDateString("sv")}.zip`, href);
    const isWhole = parts.saved.dataset.state !== "failed";
    setText(parts.done, isWhole ? t("The backup holds every draft, snapshot, suggestion, rule set and run.") : t("The backup lacks what is not saved; download this draft too."));
  }, false);
}
