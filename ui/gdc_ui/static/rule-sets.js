// Rules saved under a name, and rules files.

import { call, callModel } from "./call.js";
import { currentRules, forThisDraft } from "./desk.js";
import { button, entry, offerUndo, reporting, setText } from "./dom.js";
import { download, onFilePicked } from "./files.js";
import { t } from "./language.js";

const MAX_FILE_MEGABYTES = 4;

/** `use` puts a set in place of the draft's rules. */
export function startRuleSets(parts, server, use) {
  let saved = new Map();
  const acting = (action) => () => reporting(parts.setsProblem, async () => {
    await action();
    await list();
  });
  const save = (name, rules) => call(server.save_rule_set, { name, rules });
  const saveFile = async (name, rules) => download(`${name}.toml`, await call(server.write_rules_file, { rules }));

  function choose(name, rules) {
    parts.sets.close();
    use(name, rules);
  }

  async function remove(name, rules) {
    await call(server.delete_rule_set, { name });
    offerUndo(parts.setsDone, t("Deleted “{title}”.", { title: name }), acting(() => save(name, rules)));
  }

  async function list() {
    const sets = await call(server.list_rule_sets);
    saved = new Map(sets.saved);
    const line = (name, about, rules, ...more) =>
      entry(name, about, button(t("Use"), () => choose(name, rules)), button(t("Download"), acting(() => saveFile(name, rules))), ...more);
    parts.savedSets.replaceChildren(...sets.saved.map(([name, rules]) =>
      line(name, t("Rules: {count}", { count: rules.length }), rules, button(t("Delete"), acting(() => remove(name, rules))))));
    parts.readySets.replaceChildren(...sets.ready.map(({ name, about, rule }) => line(t(name), t(about), rule)));
  }

  parts.openSets.onclick = () => {
    setText(parts.setsDone, "");
    parts.sets.showModal();
    acting(() => {})();
  };
  parts.saveSet.onsubmit = (event) => {
    event.preventDefault();
    const name = parts.setName.value.trim().replace(/\s+/g, " ").toWellFormed();
    const earlier = saved.get(name);
    acting(async () => {
      await save(name, currentRules());
      parts.saveSet.reset();
      if (earlier) offerUndo(parts.setsDone, t("Replaced “{name}”.", { name }), acting(() => save(name, earlier)));
    })();
  };
  parts.loadSet.onclick = () => parts.setFile.click();
  onFilePicked(parts.setFile, MAX_FILE_MEGABYTES, parts.setsProblem, async (file) =>
    choose(file.name, await forThisDraft(callModel(server.read_rules_file, file))));
}
