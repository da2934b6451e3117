// Earlier states of the draft's text.

import { call } from "./call.js";
import { desk, forThisDraft, notes } from "./desk.js";
import { button, entry, reporting } from "./dom.js";
import { t, when } from "./language.js";
import { replaceText } from "./prose/view.js";

export function startSnapshots(parts, server) {
  const acting = (action) => () => reporting(parts.snapshotProblem, async () => {
    await desk.saveAll();
    await action();
    if (parts.snapshotDialog.open) await list();
    else desk.editor.focus();
  });
  const take = (name) => call(server.take_snapshot, { draft: desk.draft.id, name });

  async function restore(id) {
    const { text, accepted } = await forThisDraft(call(server.read_snapshot, { id }));
    await forThisDraft(take(""));
    replaceText(text, accepted);
    parts.snapshotDialog.close();
  }

  async function openCopy(id, label) {
    const { text, accepted } = await call(server.read_snapshot, { id });
    const { title, rules } = desk.draft;
    await desk.create({ title: `${title} (${label})`, text, rules, view: { accepted, notes: notes() } });
    parts.snapshotDialog.close();
  }

  async function list() {
    const snapshots = await call(server.list_snapshots, { draft: desk.draft.id });
    parts.snapshotList.replaceChildren(...snapshots.map(({ id, name, taken_at: takenAt, characters: count }) => {
      const label = name || when(takenAt);
      const remove = () => confirm(t("Delete the snapshot “{label}”?", { label })) && call(server.delete_snapshot, { id });
      return entry(label, `${name ? when(takenAt) : t("Automatic")} · ${t("{count} characters", { count })}`,
        button(t("Restore"), acting(() => restore(id))),
        button(t("Open a copy"), acting(() => openCopy(id, label))),
        button(t("Delete"), acting(remove)));
    }));
  }

  parts.snapshots.onclick = () => {
    parts.snapshotList.replaceChildren();
    parts.snapshotDialog.showModal();
    acting(() => {})();
  };
  parts.take.onsubmit = (event) => {
    event.preventDefault();
    acting(async () => {
      await take(parts.snapshotName.value.trim().toWellFormed() || t("Snapshot"));
      parts.take.reset();
    })();
  };
}
