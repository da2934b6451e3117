// Asking for suggestions.

import { call } from "./call.js";
import { colours, currentRules, desk, emit, isBatch, notes, on, selected, setView, slice, textBefore } from "./desk.js";
import { partsOf, reporting, setText } from "./dom.js";
import { download, fromBase64, offerExports } from "./files.js";
import { startHistory } from "./history.js";
import { t, told } from "./language.js";
import { requestOptions, startOptions } from "./options.js";
import { currentSpot, isAtSpot } from "./placing.js";
import { SlateView } from "./slate.js";
import { debounce, sleep } from "./timing.js";

// Every round trip takes processor time from the model.
const FRAME_PAUSE = 70;
const READ_AHEAD_PAUSE = 800;
const UNITS_AFTER = 400;

export function mount(element, server) {
  const parts = partsOf(element);
  const view = new SlateView(parts, (card) => reporting(parts.problem, () => star(card.kept)));
  let busy = false;
  let turn = 0;
  let asking = "";
  let askedIn = null;
  /** What the model read last for this tab. Reading it again would only interrupt the writing of the next cards. */
  let lastRead = "";

  async function star(kept) {
    const starred = !kept.starred;
    await call(server.star_candidate, { id: kept.id, starred });
    for (const each of [kept, view.shown?.kept?.find(({ id }) => id === kept.id)]) if (each) each.starred = starred;
    if (view.shown) setView("shown", view.shown);
    draw();
  }

  function draw() {
    view.draw(busy);
    [parts.ask.hidden, parts.stop.hidden] = [busy, !busy];
    parts.exports.hidden = busy || !view.shown?.slate.candidates.length;
    describe();
  }

  function status(isStale) {
    const slate = view.shown?.slate;
    if (busy) return desk.isModelReady ? t("Writing…") : t("Waiting for the model. You can go on writing.");
    if (isStale) return t("Written before the draft, cursor or rules changed.");
    if (!slate) return t("Put the cursor where the text should go on, and press Suggest or Ctrl+Enter. Select a passage to get alternatives to it.");
    const name = desk.runs.find(({ id }) => `run-${id}` === slate.source.adapter)?.name;
    if (name) return t("From “{name}”.", { name });
    return slate.source.adapter ? t("From a trained run.") : t("From the base model.");
  }

  function describe() {
    if (!desk.draft) return;
    const { shown } = view;
    const isStale = Boolean(shown) && !busy && !(isAtSpot(shown) && shown.rules === JSON.stringify(currentRules()));
    const { from, to } = selected();
    parts.list.classList.toggle("stale", isStale);
    setText(parts.ask, shown && !busy && !isStale ? t("Suggest more") : from < to ? t("Alternatives") : t("Suggest"));
    setText(parts.status, status(isStale));
  }

  async function stream(mine, keepShown, request) {
    const { spot, text, after } = request;
    const [rules, options] = [currentRules(), requestOptions()];
    const asked = { ...spot, colours: colours(), rules: JSON.stringify(rules), n: options.n };
    [asking, askedIn, lastRead, busy] = [asked.rules, desk.draft, options.notes + text, true];
    await call(server.ask, { tab: desk.tab, text, after, instead_of: spot.original, rules, keep_shown: keepShown, ...options });
    if (mine !== turn) return;
    setText(parts.problem, "");
    if (!keepShown || view.size !== options.n) view.layOut(options.n);
    if (!keepShown) view.shown = null;
    view.previewsFirst = !keepShown;
    draw();
    for (let frame = { number: 0 }; !frame.done; await sleep(frame.done ? 0 : FRAME_PAUSE)) {
      frame = await call(server.next_frame, { tab: desk.tab, seen: frame.number });
      if (mine !== turn) return;
      if (frame.slate) view.shown = { ...asked, slate: frame.slate };
      // Where cards sit depends on which frames this tab happened to see, and a seed promises the same slate.
      if (frame.done && !keepShown && frame.slate && frame.slate.source.seed !== null) view.unseat();
      if (frame.error || frame.slate?.shortfall) throw new Error(told(frame.error ?? frame.slate.shortfall));
      draw();
    }
  }

  /** Puts the finished cards in the history. */
  async function keep(shown) {
    shown.slate.candidates = shown.slate.candidates.filter(({ done }) => done);
    const { candidates } = shown.slate;
    const kept = await call(server.keep_slate, { draft: askedIn.id, lead: shown.lead, slate: shown.slate });
    shown.kept = kept.map((each, index) => ({ ...each, text: candidates[index].text }));
  }

  const keepUnfinished = () => busy && view.shown && keep(view.shown).catch(() => {});

  async function ask(keepShown = false) {
    if (!desk.draft) return;
    // Read now, because the writer may go on typing while the rules are checked.
    const { to } = selected();
    const [draft, request] = [desk.draft, { spot: currentSpot(), text: textBefore(), after: slice(to, to + UNITS_AFTER) }];
    if (!(await desk.checkRules()) || draft !== desk.draft) return;
    keepUnfinished();
    const mine = ++turn;
    if (!keepShown) showTab(parts.nowTab);
    let problem = await stream(mine, keepShown, request).catch((error) => error.message);
    if (mine !== turn) return;
    if (view.shown) await keep(view.shown).catch((error) => (problem ??= error.message));
    if (mine !== turn) return;
    setText(parts.problem, problem ?? "");
    busy = false;
    draw();
    if (view.shown) setView("shown", view.shown);
    emit("dealt");
    const mayWantMore = !problem && view.shown && isAtSpot(view.shown) && view.shown.slate.source.seed === null;
    if (mayWantMore) call(server.write_ahead, { rules: currentRules() }).catch(() => {});
  }

  const readAhead = debounce(() => {
    if (busy || !desk.draft || isBatch() || lastRead === notes() + textBefore()) return;
    lastRead = notes() + textBefore();
    call(server.read_ahead, { text: textBefore(), rules: currentRules(), notes: notes() }).catch(() => {});
  }, READ_AHEAD_PAUSE);

  function stop() {
    if (busy) call(server.stop_asking, { tab: desk.tab }).catch(() => {});
    return busy;
  }

  const listHistory = startHistory(parts, server, star);
  function showTab(chosen) {
    for (const [tab, panel] of [[parts.nowTab, parts.now], [parts.pastTab, parts.past]]) {
      tab.ariaSelected = tab === chosen;
      panel.hidden = tab !== chosen;
    }
    if (chosen === parts.pastTab) listHistory();
  }

  for (const tab of [parts.nowTab, parts.pastTab]) tab.onclick = () => showTab(tab);
  parts.ask.onclick = () => {
    desk.editor.focus();
    ask();
  };
  parts.stop.onclick = () => {
    desk.editor.focus();
    stop();
  };
  offerExports(parts.exports, parts.problem, async (suffix) => {
    download(`suggestions${suffix}`, fromBase64(await call(server.export_slate, { slate: view.shown.slate, suffix })));
  });

  startOptions(parts, server);
  on("ask", () => ask());
  on("stop", stop);
  for (const event of ["rules", "runs", "moved", "model"]) on(event, describe);
  on("moved", readAhead);
  on("model", () => ((lastRead = ""), readAhead()));
  on("rules-settled", () => {
    const askedRules = busy ? asking : view.shown && isAtSpot(view.shown) && view.shown.rules;
    if (!isBatch() && askedRules && askedRules !== JSON.stringify(currentRules())) ask(true);
  });
  on("opened", () => {
    stop();
    keepUnfinished();
    turn += 1;
    busy = view.previewsFirst = false;
    view.shown = desk.draft.view.shown ?? null;
    setText(parts.problem, "");
    view.layOut(view.shown?.n ?? 0);
    showTab(parts.nowTab);
    draw();
    readAhead();
  });
}
