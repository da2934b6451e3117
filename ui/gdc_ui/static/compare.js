// Shows what the base model and a run write by themselves at the cursor.

import { callModel } from "./call.js";
import { Card } from "./card.js";
import { colours, lengthChoice, textBefore } from "./desk.js";
import { make, setText } from "./dom.js";
import { t } from "./language.js";
import { chip, numbered } from "./marks.js";

function side(title, candidates, rules) {
  const cards = candidates.map((candidate) => {
    const card = new Card();
    card.show(candidate, rules, false);
    return card.element;
  });
  const tally = rules.map((rule) =>
    chip(rule, t("{delivered} of {n}", { delivered: candidates.filter(({ met }) => met[rule.name]).length, n: candidates.length })));
  return make("section", {}, make("h2", {}, title), make("div", { className: "chips" }, ...tally), make("ol", {}, ...cards));
}

export function comparer(parts, server) {
  let turn = 0;

  async function compare(run) {
    const mine = ++turn;
    parts.again.onclick = () => compare(run);
    if (!parts.dialog.open) parts.sides.replaceChildren();
    parts.dialog.showModal();
    setText(parts.comparing, t("Writing…"));
    const asked = { id: run.id, text: textBefore(), length: lengthChoice() };
    const { base, trained, message } = await callModel(server.compare_run, asked).catch((error) => error);
    if (mine !== turn) return;
    setText(parts.comparing, message ?? t("What each writes at the cursor, with no steering and nothing thrown away."));
    if (message) return;
    const rules = numbered(run.targets, colours());
    parts.sides.replaceChildren(side(t("The base model"), base, rules), side(run.name, trained, rules));
  }

  return compare;
}
