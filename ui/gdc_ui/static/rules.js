import { call, callModel } from "./call.js";
import { asRows, currentRules, desk, emit, filledRows, isBatch, lengthChoice, notes, on, textBefore } from "./desk.js";
import { make, offerUndo, partsOf, reporting, setText } from "./dom.js";
import { t } from "./language.js";
import { NEW_RULES, RuleRow } from "./rule-row.js";
import { startRuleSets } from "./rule-sets.js";
import { debounce, oneAtATime } from "./timing.js";
import { startTrial } from "./trial.js";

const INSIGHT_PAUSE = 1200;

export function mount(element, server) {
  const template = element.querySelector("[data-part=template] li");
  template.remove();
  const parts = partsOf(element);
  const views = new Map();
  const widenings = new Set();

  async function check() {
    await Promise.all(widenings);
    const rows = filledRows();
    parts.empty.hidden = views.size > 0;
    parts.trial.hidden = !rows.length;
    let counts = [];
    await reporting(parts.problem, async () => (counts = await call(server.check_rules, { rules: currentRules() })));
    for (const [row, view] of views) view.showPlace(rows.indexOf(row) + 1, counts[rows.indexOf(row)]);
    return !parts.problem.textContent;
  }

  desk.checkRules = check;
  const checkSoon = debounce(check, 300);
  // One announcement for a drag or a run of arrow keys, and none for rules that cannot be met.
  const settle = debounce(async () => {
    if (await check()) emit("rules-settled");
  }, 250);

  const inspectSoon = debounce(oneAtATime(async () => {
    const [rows, rules] = [filledRows(), currentRules()];
    if (!rows.length || isBatch()) return;
    const asked = { text: textBefore(), rules, length: lengthChoice(), notes: notes() };
    // A rule that cannot be met is reported by `check`.
    const insights = await callModel(server.inspect_rules, asked, "idle").catch(() => []);
    // The model had something more urgent to do.
    if (insights === null) return inspectSoon();
    if (JSON.stringify(rules) !== JSON.stringify(currentRules())) return;
    rows.forEach((row, index) => views.get(row)?.showInsight(insights[index]));
  }), INSIGHT_PAUSE);

  async function widen(row, view) {
    const { topic, words } = row;
    if (!topic.trim()) return;
    view.showInsight({ notes: [t("Finding its words…")], warnings: [] });
    try {
      const found = await callModel(server.widen_topic, { topic });
      view.showInsight(null);
      if (row.topic === topic && row.words === words) view.type("words", found.join(", "));
    } catch (error) {
      view.showInsight({ notes: [], warnings: [error.message] });
    }
  }

  function show(row) {
    const view = new RuleRow(template, row, () => {
      changed();
      checkSoon();
    });
    function findWords() {
      const widening = widen(row, view).finally(() => widenings.delete(widening));
      widenings.add(widening);
    }
    // The page was closed before this topic had its words.
    if (row.topic && !row.words) findWords();
    view.element.onchange = ({ target }) => {
      if (target.name === "topic") findWords();
      settle();
    };
    view.parts.remove.onclick = () => replaceRows(desk.draft.rules.filter((other) => other !== row), t("Rule removed."));
    views.set(row, view);
    parts.rows.append(view.element);
    return view;
  }

  function showAll() {
    for (const [row, view] of views) {
      if (desk.draft.rules.includes(row)) continue;
      view.element.remove();
      views.delete(row);
    }
    parts.rows.append(...desk.draft.rules.map((row) => (views.get(row) ?? show(row)).element));
  }

  function changed() {
    // Undoing an earlier step would take this one with it.
    setText(parts.done, "");
    emit("rules");
  }

  function replaceRows(rows, done) {
    const earlier = desk.draft.rules;
    desk.draft.rules = rows;
    showAll();
    changed();
    settle();
    if (done && earlier.length) offerUndo(parts.done, done, () => replaceRows(earlier));
  }

  function add(name) {
    const taken = desk.draft.rules.map((row) => row.colour);
    const row = { ...NEW_RULES[name], colour: [...taken.keys(), taken.length].find((colour) => !taken.includes(colour)) };
    desk.draft.rules.push(row);
    show(row).focus();
    changed();
    settle();
  }

  for (const button of element.querySelectorAll("[data-add]")) button.onclick = () => add(button.dataset.add);
  parts.more.onchange = () => {
    add(parts.more.value);
    parts.more.value = "";
  };
  call(server.topic_names).then((names) => parts.topics.append(...names.map((value) => make("option", { value }))));
  startTrial(parts, server);
  startRuleSets(parts, server, (name, rules) => replaceRows(asRows(rules), t("Using “{name}”.", { name })));
  on("rules-settled", inspectSoon);
  on("dealt", inspectSoon);
  on("opened", () => {
    setText(parts.done, "");
    widenings.clear();
    showAll();
    check();
    inspectSoon();
  });
}
