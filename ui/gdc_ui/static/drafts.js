// The open draft: its title, saving and downloading.

import { startAutosave } from "./autosave.js";
import { call } from "./call.js";
import { desk, emit, isBatch, setView, wholeText } from "./desk.js";
import { partsOf, reporting, setText } from "./dom.js";
import { download, fromBase64 } from "./files.js";
import { t, told } from "./language.js";
import { paperIsUp, showText } from "./prose/view.js";
import { startShelf } from "./shelf.js";

const SAVE_STATES = { saving: t("Saving…"), saved: t("Saved"), failed: t("Not saved") };

/** With the line endings of the file that it came from. */
function asSaved(text) {
  const { newline = "\n", endings = {} } = desk.draft.view;
  let line = 0;
  return text.replaceAll("\n", () => endings[line++] ?? newline);
}

export function mount(element, server) {
  const parts = partsOf(element);
  const attempt = (action) => reporting(parts.problem, action);

  function showTitle() {
    parts.title.value = desk.draft.title;
    // A reload then returns to this tab's draft, whatever other tabs have opened.
    sessionStorage.setItem("draft", desk.draft.id);
  }

  desk.saveAll = startAutosave(server, {
    onState(state, cause) {
      setText(parts.saved, SAVE_STATES[state]);
      parts.saved.dataset.state = state;
      if (state === "saving") return;
      setText(parts.unsaved, cause ? `${cause} ${t("Keep this tab open: your text is saved as soon as it can be.")}` : "");
    },
    onForked() {
      showTitle();
      setText(parts.problem, t("Another tab changed this draft too. Both versions are kept in the list of drafts."));
    },
  });

  function showMode() {
    document.documentElement.dataset.mode = isBatch() ? "batch" : "write";
    [parts.write.ariaPressed, parts.batch.ariaPressed] = [!isBatch(), isBatch()];
  }

  async function open(id) {
    await desk.saveLines();
    await desk.saveAll();
    const { text, ...draft } = await call(server.open_draft, { id, untitled: t("Untitled") });
    await paperIsUp;
    await desk.saveAll(); // Whatever was typed in the meantime.
    desk.draft = draft;
    showTitle();
    showMode();
    showText(text, draft.view);
    setText(parts.saved, SAVE_STATES.saved);
    emit("opened");
  }

  desk.create = async (draft) => open(await call(server.create_draft, draft));
  for (const mode of ["write", "batch"]) {
    parts[mode].onclick = () => {
      setView("mode", mode);
      showMode();
      desk.editor.focus();
    };
  }
  parts.problem.onclick = () => setText(parts.problem, "");
  parts.title.onkeydown = ({ key }) => key !== "Enter" || (desk.editor.focus(), false);
  parts.title.onchange = () => attempt(async () => {
    const { draft } = desk;
    draft.title = await call(server.rename_draft, { id: draft.id, title: parts.title.value.toWellFormed() });
    showTitle();
  });
  parts.download.onchange = () => attempt(async () => {
    const [suffix, text] = [parts.download.value, wholeText()];
    parts.download.value = "";
    // Text needs no server, so it can be rescued even when the app has gone.
    download(desk.draft.title + suffix, suffix === ".docx" ? fromBase64(await call(server.word_file, { text })) : asSaved(text));
  });

  startShelf(parts, server, open);
  attempt(async () => {
    await open(Number(sessionStorage.getItem("draft")) || null);
    const notice = await call(server.page_is_up);
    if (notice) throw new Error(told(notice));
  });
}
