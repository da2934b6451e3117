// What a batch asks for. It is saved with the draft.

import { call } from "./call.js";
import { currentRules, desk, forThisDraft, on, setView } from "./desk.js";
import { button, reporting, setText } from "./dom.js";
import { onFilePicked } from "./files.js";
import { t } from "./language.js";

const MAX_FILE_MEGABYTES = 32;
const NUMBERS = ["count", "min_words", "max_words", "max_chars", "seed"];
const BLANK = { brief: "", samples: "", template: "", length: "sentence", count: "20", min_words: "", max_words: "", max_chars: "", seed: "" };

const typed = () => ({ ...BLANK, ...desk.draft.view.batch });
const change = (values) => setView("batch", { ...typed(), ...values });

/** As Python takes them. `table` only tells one file from another. */
export function batchSettings() {
  const values = typed();
  for (const name of NUMBERS) values[name] = values[name] === "" ? null : Number(values[name]);
  return { ...values, rules: currentRules() };
}

export function startBrief(parts, server) {
  function insertColumn(name) {
    const { template } = parts;
    template.setRangeText(`{${name}}`, template.selectionStart, template.selectionEnd, "end");
    template.focus();
    template.oninput();
  }

  function draw() {
    const values = typed();
    const { table } = values;
    for (const name of Object.keys(BLANK)) parts[name].value = values[name];
    parts.tabled.hidden = parts.drop.hidden = !table;
    setText(parts.countLabel, table ? t("Lines for each row") : t("Lines"));
    setText(parts.tableName, table ? t("{name}, {rows} rows", table) : "");
    parts.columns.replaceChildren(...(table?.columns ?? []).map((name) => button(`{${name}}`, () => insertColumn(name))));
  }

  for (const name of Object.keys(BLANK)) parts[name].oninput = () => change({ [name]: parts[name].value.toWellFormed() });
  parts.pick.onclick = () => parts.file.click();
  onFilePicked(parts.file, MAX_FILE_MEGABYTES, parts.problem, async (file) => {
    const table = await forThisDraft(call(server.choose_table, { draft: desk.draft.id, ...file }));
    const before = typed();
    change({ table: { ...table, at: Date.now() }, count: before.table ? before.count : "1", template: before.template || `{${table.columns[0]}}:` });
    draw();
  });
  parts.drop.onclick = () => reporting(parts.problem, async () => {
    await forThisDraft(call(server.drop_table, { draft: desk.draft.id }));
    change({ table: undefined, count: BLANK.count });
    draw();
  });
  on("opened", draw);
}
