// What a request is like: how many, how long, and the notes.

import { callModel } from "./call.js";
import { currentRules, desk, lengthChoice, notes, on, setView, textBefore } from "./desk.js";
import { setText } from "./dom.js";
import { t } from "./language.js";

const NUMBERS = ["min_words", "max_words", "max_chars", "seed"];

const limits = () => Object.fromEntries(NUMBERS.filter((name) => desk.draft.view[name])
  .map((name) => [name, Number(desk.draft.view[name])]));

export const requestOptions = () =>
  ({ n: Number(desk.draft.view.count ?? 6), length: lengthChoice(), notes: notes(), limits: limits() });

export function startOptions(parts, server) {
  function markInUse() {
    setText(parts.inForce, Object.keys(limits()).length || notes().trim() ? ` · ${t("in use")}` : "");
  }

  for (const name of ["count", "length", "notes", ...NUMBERS]) {
    parts[name].oninput = () => {
      setView(name, parts[name].value.toWellFormed());
      markInUse();
    };
  }
  parts.reading.onclick = async () => {
    setText(parts.read, "");
    setText(parts.readingAbout, "…");
    parts.readingDialog.showModal();
    const asked = { text: textBefore(), rules: currentRules(), notes: notes(), length: lengthChoice() };
    const { text = "", tokens, message } = await callModel(server.model_context, asked).catch((error) => error);
    setText(parts.readingAbout, message ?? t("{tokens} tokens: your notes, then the text before the cursor. It knows nothing else of the draft.", { tokens }));
    setText(parts.read, text);
  };
  on("opened", () => {
    parts.count.value = requestOptions().n;
    parts.length.value = lengthChoice();
    for (const name of ["notes", ...NUMBERS]) parts[name].value = desk.draft.view[name] ?? "";
    markInUse();
  });
}
