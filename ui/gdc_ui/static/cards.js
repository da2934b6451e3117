import { call, debounce, sleep } from "./call.js";
import { Card, chip, numbered, seat } from "./card.js";
import { aroundCursor, currentRules, desk, emit, filledRows, lengthChoice, notes, on, setView } from "./desk.js";
import { download, fromBase64, partsOf, reporting, setText } from "./dom.js";
import { insert } from "./prose.js";

// Every round trip takes processor time from the model.
const FRAME_PAUSE = 70;
const READ_AHEAD_PAUSE = 800;
const LIMITS = ["min_words", "max_words", "max_chars"];
const HINT = "Put the cursor where the text should go on, and press Suggest or Ctrl+Enter.";

const limits = () => Object.fromEntries(LIMITS.filter((name) => desk.draft.view[name])
  .map((name) => [name, Number(desk.draft.view[name])]));

function lead() {
  const { doc, selection } = desk.editor.state;
  return doc.sliceString(Math.max(0, selection.main.to - 120), selection.main.to).toWellFormed();
}

/** A card may be accepted after the cursor has moved on, where its own spacing no longer fits. */
function rejoined(text, leadThen) {
  if (lead() === leadThen) return text;
  const isSpaced = /^ /.test(text) || /(^|\s)$/.test(leadThen);
  const body = text.replace(/^ +| +$/g, "");
  const before = isSpaced && /\S$/.test(lead()) && /^\S/.test(body) ? " " : "";
  return before + body + (isSpaced && /^[\p{L}\p{N}]/u.test(aroundCursor().after) ? " " : "");
}

export function mount(element, server) {
  const parts = partsOf(element);
  let cards = [];
  /** What the cards show: {slate, colours, lead, rules, n}. */
  let shown = null;
  let busy = false;
  let turn = 0;
  let asking = "";

  const isHere = () => shown?.lead === lead();

  function layOut(count) {
    cards = Array.from({ length: count }, (_, index) => new Card(index + 1, () => emit("accept", index)));
    parts.list.replaceChildren(...cards.map((card) => card.element));
  }

  function markOptions() {
    setText(parts.inForce, Object.keys(limits()).length || notes().trim() ? " · in use" : "");
  }

  function draw() {
    const slate = shown?.slate;
    const rules = slate ? numbered(slate.source.rules, shown.colours) : [];
    const seated = seat(cards, slate?.candidates ?? []);
    cards.forEach((card, index) => card.show(seated[index], rules, busy));
    if (slate) slate.candidates = seated.filter(Boolean);
    parts.tally.replaceChildren(...rules.map((rule) => {
      if (rule.share === 0) return chip(rule, "never");
      const delivered = slate.candidates.filter(({ met }) => met[rule.name]).length;
      const wanted = slate.wanted[rule.name];
      return chip(rule, `${delivered} of ${shown.n}` + (delivered === wanted ? "" : `, ${wanted} wanted`));
    }));
    setText(parts.notices, slate?.notices?.join("\n") ?? "");
    parts.stop.hidden = !busy;
    parts.exports.hidden = busy || !slate?.candidates.length;
    parts.list.ariaBusy = busy;
    describe();
  }

  function describe() {
    const slate = shown?.slate;
    const isStale = slate && !busy && !(isHere() && shown.rules === JSON.stringify(currentRules()));
    const run = desk.runs.find(({ id }) => `run-${id}` === slate?.source.adapter);
    const source = run ? `“${run.name}”` : slate?.source.adapter ? "a trained run" : "the base model";
    parts.list.classList.toggle("stale", Boolean(isStale));
    setText(parts.ask, slate && !busy && !isStale ? "Suggest more" : "Suggest");
    if (busy) setText(parts.status, "Writing…");
    else if (isStale) setText(parts.status, "Written before the draft, cursor or rules changed.");
    else setText(parts.status, slate ? `From ${source}.` : HINT);
  }

  async function stream(mine, keepShown) {
    const [rules, n] = [currentRules(), Number(parts.count.value)];
    const asked = { colours: filledRows().map((row) => row.colour), lead: lead(), rules: JSON.stringify(rules), n };
    asking = asked.rules;
    busy = true;
    const options = { n, length: lengthChoice(), notes: notes(), keep_shown: keepShown, limits: limits() };
    await call(server.ask, { tab: desk.tab, ...aroundCursor(), rules, ...options });
    if (mine !== turn) return;
    setText(parts.problem, "");
    if (!keepShown || cards.length !== n) layOut(n);
    if (!keepShown) shown = null;
    draw();
    for (let frame = { number: 0 }; !frame.done; await sleep(frame.done ? 0 : FRAME_PAUSE)) {
      frame = await call(server.next_frame, { tab: desk.tab, seen: frame.number });
      if (mine !== turn) return;
      if (frame.slate) shown = { ...asked, slate: frame.slate };
      if (frame.error || frame.slate?.shortfall) throw new Error(frame.error ?? frame.slate.shortfall);
      draw();
    }
  }

  async function ask(keepShown = false) {
    if (!(await desk.checkRules())) return;
    const mine = ++turn;
    const problem = await stream(mine, keepShown).catch((error) => error.message);
    if (mine !== turn) return;
    setText(parts.problem, problem ?? "");
    busy = false;
    if (shown) shown.slate.candidates = shown.slate.candidates.filter(({ done }) => done);
    draw();
    if (shown) setView("shown", shown);
    emit("dealt");
  }

  const readAhead = debounce(() => {
    if (busy || !desk.draft) return;
    call(server.read_ahead, { text: aroundCursor().text, rules: currentRules(), notes: notes() }).catch(() => {});
  }, READ_AHEAD_PAUSE);

  const stop = () => busy && call(server.stop_asking, { tab: desk.tab }).catch(() => {});
  parts.ask.onclick = () => ask();
  parts.stop.onclick = stop;
  parts.count.onchange = () => setView("count", parts.count.value);
  parts.length.onchange = () => setView("length", parts.length.value);
  for (const name of [...LIMITS, "notes"]) {
    parts[name].oninput = () => {
      setView(name, parts[name].value.toWellFormed());
      markOptions();
    };
  }
  for (const button of parts.exports.querySelectorAll("button")) {
    const { suffix } = button.dataset;
    button.onclick = () => reporting(parts.problem, async () => {
      download(`suggestions${suffix}`, fromBase64(await call(server.export_slate, { slate: shown.slate, suffix })));
    });
  }

  on("ask", () => ask());
  on("stop", stop);
  on("accept", (index) => {
    const candidate = cards[index]?.candidate;
    if (candidate?.done) insert(rejoined(candidate.text, shown.lead));
  });
  on("rules", describe);
  on("runs", describe);
  on("rules-settled", () => {
    const askedRules = busy ? asking : isHere() && shown.rules;
    if (askedRules && askedRules !== JSON.stringify(currentRules())) ask(true);
  });
  on("moved", () => {
    describe();
    readAhead();
  });
  on("model", readAhead);
  on("opened", () => {
    stop();
    turn += 1;
    busy = false;
    shown = desk.draft.view.shown ?? null;
    parts.count.value = desk.draft.view.count ?? "6";
    parts.length.value = lengthChoice();
    for (const name of [...LIMITS, "notes"]) parts[name].value = desk.draft.view[name] ?? "";
    markOptions();
    setText(parts.problem, "");
    layOut(shown?.n ?? 0);
    draw();
    readAhead();
  });
}
