import { startAutosave } from "./autosave.js";
import { call } from "./call.js";
import { desk, emit, wholeText } from "./desk.js";
import { download, fromBase64, make, partsOf, reporting, setText } from "./dom.js";
import { showText } from "./prose.js";

const MAX_FILE_MEGABYTES = 32;
const SAVE_STATES = { saving: "Saving…", saved: "Saved", failed: "Not saved" };

export function mount(element, server) {
  const parts = partsOf(element);
  let listed = "";

  function listDrafts(titles) {
    const listing = JSON.stringify([titles, desk.draft.id]);
    if (listing === listed) return;
    listed = listing;
    parts.drafts.replaceChildren(...titles.map(({ id, title }) => make("option", { value: id }, title)));
    parts.drafts.value = desk.draft.id;
    desk.draft.title = parts.drafts.selectedOptions[0].textContent;
    // A reload then returns to this tab's draft, whatever other tabs have opened.
    sessionStorage.setItem("draft", desk.draft.id);
  }

  const saveAll = startAutosave(server, {
    onState(state, cause) {
      setText(parts.saved, SAVE_STATES[state]);
      if (state === "saving") return;
      setText(parts.unsaved, cause ? `${cause} Keep this tab open: your text is saved as soon as it can be.` : "");
    },
    onSaved(titles, forked) {
      listDrafts(titles);
      if (!forked) return;
      setText(parts.problem, "Another tab changed this draft too. Both versions are kept in the list of drafts.");
    },
  });

  async function open(serverFunction, args) {
    try {
      await saveAll();
      const { text, titles, ...draft } = await call(serverFunction, args);
      await saveAll(); // Whatever was typed in the meantime.
      desk.draft = draft;
      listDrafts(titles);
      showText(parts.paper, text, draft.view.cursor);
      setText(parts.saved, SAVE_STATES.saved);
      emit("opened");
    } finally {
      if (desk.draft) parts.drafts.value = desk.draft.id;
    }
  }

  async function importFile(file) {
    if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) {
      throw new Error(`${file.name} is larger than the limit of ${MAX_FILE_MEGABYTES} MB.`);
    }
    await open(server.import_draft, { name: file.name, data: await base64(file) });
  }

  const attempt = (action) => reporting(parts.problem, action);
  parts.drafts.onchange = () => {
    const id = Number(parts.drafts.value);
    attempt(() => open(server.open_draft, { id }));
  };
  parts.create.onclick = () => attempt(() => open(server.new_draft));
  parts.open.onclick = () => parts.file.click();
  parts.file.onchange = async () => {
    if (parts.file.files.length) await attempt(() => importFile(parts.file.files[0]));
    parts.file.value = "";
  };
  parts.rename.onclick = () => {
    const title = prompt("Title of this draft", desk.draft.title);
    if (title) attempt(async () => listDrafts(await call(server.rename_draft, { id: desk.draft.id, title })));
  };
  parts.download.onchange = () => attempt(async () => {
    const [suffix, text] = [parts.download.value, wholeText()];
    parts.download.value = "";
    // Text needs no server, so it can be rescued even when the app has gone.
    download(desk.draft.title + suffix, suffix === ".docx"
      ? fromBase64(await call(server.word_file, { text }))
      : text.replaceAll("\n", desk.draft.view.newline ?? "\n"));
  });

  const id = Number(sessionStorage.getItem("draft")) || null;
  attempt(() => open(server.open_draft, { id }).catch(() => open(server.open_draft)));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}
