// Every suggestion that this draft has had, under the words that it followed.

import { call } from "./call.js";
import { Card } from "./card.js";
import { desk, on } from "./desk.js";
import { make, reporting } from "./dom.js";
import { download, fromBase64, offerExports } from "./files.js";
import { t, when } from "./language.js";
import { chip, numbered } from "./marks.js";
import { offerFor } from "./placing.js";
import { accept } from "./prose/ghost.js";
import { debounce } from "./timing.js";

const lastWords = (lead) => [...lead.trim()].slice(-60).join("").replace(/^\S{0,20}\s+(?=.{30})/s, "");

/** Returns a function that lists them afresh. */
export function startHistory(parts, server, star) {
  let [last, turn] = [null, 0];

  function add(past) {
    const rules = numbered(past.rules, []);
    if (last?.lead !== past.lead || JSON.stringify(last.rules) !== JSON.stringify(past.rules)) {
      const after = past.lead.trim() ? t("after “…{words}”", { words: lastWords(past.lead) }) : t("at the start");
      parts.pastList.append(make("p", { className: "muted small lead" }, `${when(past.written_at)} · ${after}`),
        make("div", { className: "chips" }, ...rules.map((rule) => chip(rule, ""))), make("ol"));
    }
    const card = new Card({
      onAccept: () => accept(desk.editor, offerFor(past.text, past)),
      onStar: () => reporting(parts.pastProblem, () => star(past).then(() => card.showStar(past))),
    });
    card.show({ ...past, done: true }, rules, false);
    card.showStar(past);
    parts.pastList.lastElementChild.append(card.element);
    last = past;
  }

  const list = (before = null) => reporting(parts.pastProblem, async () => {
    const mine = ++turn;
    const filter = { starred: parts.starred.checked, containing: parts.containing.value.toWellFormed() };
    const found = await call(server.past_candidates, { draft: desk.draft.id, before, ...filter });
    if (mine !== turn) return;
    if (!before) {
      last = null;
      parts.pastList.replaceChildren();
    }
    found.candidates.forEach(add);
    parts.noPast.hidden = Boolean(last);
    parts.starredExports.hidden = !(last && filter.starred);
    parts.older.hidden = !found.has_more;
  });

  on("opened", () => {
    turn += 1;
    parts.pastList.replaceChildren();
  });
  parts.containing.oninput = debounce(list, 200);
  parts.starred.onchange = () => list();
  parts.older.onclick = () => list(last.id);
  offerExports(parts.starredExports, parts.pastProblem, async (suffix) => {
    download(`starred${suffix}`, fromBase64(await call(server.export_starred, { draft: desk.draft.id, suffix })));
  });
  return list;
}
