import { call } from "./call.js";
import { comparer } from "./compare.js";
import { drawCurves } from "./curves.js";
import { colours, currentRules, desk, emit, forThisDraft, lengthChoice, on, wholeText } from "./desk.js";
import { make, partsOf, percent, reporting, setText } from "./dom.js";
import { download, fromBase64 } from "./files.js";
import { clock, t, told } from "./language.js";
import { poll } from "./timing.js";

const isUnderWay = (run) => run.state === "loading" || run.state === "training";
const targets = (run) => run.targets.map(({ name, share }) => `${name} ${percent(share)}`).join(", ");

/** In sentences, some of them false. */
function describe(run, chosen) {
  const { state, summary } = run;
  const outdated = !run.is_current && t("Out of date: the rules or model have changed.");
  if (state === "loading") return [t("Starting…")];
  if (state === "training") return [t("Training: at most {time} left.", { time: clock(Math.max(0, run.max_seconds - summary.seconds)) }), outdated];
  if (run.problem) return [told(run.problem), run.can_resume && t("It can go on from its last save.")];
  const time = clock(summary.seconds);
  const finished = summary.settled ? t("Finished after {time}, when it stopped improving.", { time }) : t("Finished after {time}.", { time });
  const ended = state === "stopped" ? t("Stopped after {time}.", { time }) : finished;
  if (!run.has_adapter) return [ended, t("It had not learned anything yet.")];
  return [ended, summary.helped === false && run.id !== chosen && t("It did not clearly help, so it was not switched on."), outdated];
}

export function mount(element, server) {
  const parts = partsOf(element);
  const compare = comparer(parts, server);
  /** The run whose curves are shown, and the one that the writer asked to see. */
  let shown = null;
  let wanted = null;
  const drawn = {};

  /** Redrawing on every poll would close an open menu, and take the focus from a button. */
  function whenChanged(name, facts, draw) {
    if (drawn[name] === JSON.stringify(facts)) return;
    drawn[name] = JSON.stringify(facts);
    draw();
  }

  function listSources(runs, chosen) {
    parts.choice.hidden = !runs.length;
    parts.source.replaceChildren(make("option", { value: "" }, t("The base model")),
      ...runs.map((run) => make("option", { value: run.id }, `${run.name}: ${targets(run)}`)));
    const run = runs.find(({ id }) => id === chosen);
    parts.source.value = run?.id ?? "";
    const idle = run && !run.serves;
    setText(parts.note, idle ? t("It was trained for other rules or another model, so the base model stands in.") : "");
    setText(parts.start, run?.serves ? t("Retrain") : t("Train"));
    desk.runs = runs;
    emit("runs");
  }

  function listOthers(runs) {
    parts.others.hidden = !runs.length;
    parts.list.replaceChildren(...runs.map(({ id, name, about }) => make("li", {},
      make("button", { className: "quiet", onclick: () => show(id) }, name),
      make("span", { className: "muted small" }, about))));
  }

  function drawRun(run, report, chosen, busy) {
    whenChanged("name", [run.id, run.name], () => (parts.name.value = run.name));
    setText(parts.status, describe(run, chosen).filter(Boolean).join(" "));
    parts.progress.hidden = !isUnderWay(run);
    if (run.state === "training") parts.progress.value = run.summary.progress;
    else parts.progress.removeAttribute("value");
    parts.resume.hidden = busy || !run.can_resume;
    parts.compare.hidden = parts.export.hidden = !run.has_adapter;
    parts.delete.hidden = isUnderWay(run);
    parts.curves.hidden = !report?.curves.measurements.length;
    if (parts.curves.hidden) return;
    whenChanged("curves", [run.id, report.seconds, colours()], () => drawCurves(parts, run, report, colours()));
  }

  const refresh = poll(async () => {
    if (!desk.draft) return 200;
    const status = await call(server.training_status, { rules: currentRules(), shown: wanted });
    const { runs, chosen } = status;
    const busy = runs.some(isUnderWay);
    shown = runs.find(({ id }) => id === status.shown);
    parts.about.hidden = Boolean(shown);
    parts.run.hidden = !shown;
    parts.start.hidden = parts.plan.hidden = busy;
    parts.stop.hidden = !busy;
    if (shown) drawRun(shown, status.report, chosen, busy);
    const usable = runs.filter((run) => run.has_adapter);
    whenChanged("sources", [usable, chosen], () => listSources(usable, chosen));
    const others = runs.filter((run) => run !== shown).map((run) =>
      ({ id: run.id, name: run.name, about: targets(run) + (run.is_current ? "" : ` · ${t("out of date")}`) }));
    whenChanged("others", others, () => listOthers(others));
    return busy ? 1000 : 4000;
  });

  function show(id) {
    wanted = id;
    refresh();
  }

  const acting = (action) => () => reporting(parts.problem, action).then(refresh);
  parts.start.onclick = acting(async () => {
    if (!(await forThisDraft(desk.checkRules()))) return;
    const [effort, seconds] = parts.plan.value.split(" ");
    wanted = await call(server.start_training, {
      text: wholeText(), rules: currentRules(), length: lengthChoice(), effort, seconds: Number(seconds), draft: desk.draft.id,
    });
  });
  parts.stop.onclick = acting(() => call(server.stop_training));
  parts.source.onchange = acting(() => call(server.choose_run, { id: Number(parts.source.value) || null }));
  parts.name.onchange = acting(() => {
    drawn.name = null;
    return call(server.rename_run, { id: shown.id, name: parts.name.value.toWellFormed() });
  });
  parts.resume.onclick = acting(() => call(server.resume_run, { id: shown.id }));
  parts.compare.onclick = () => compare(shown);
  parts.export.onclick = acting(async () =>
    download(`${shown.name}.zip`, fromBase64(await call(server.export_run, { id: shown.id }))));
  parts.delete.onclick = acting(() =>
    confirm(t("Delete “{name}” and its adapter? This cannot be undone.", shown)) && call(server.delete_run, { id: shown.id }));
  on("rules-settled", refresh);
  on("opened", refresh);
}
