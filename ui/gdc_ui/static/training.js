import { call, poll } from "./call.js";
import { clock } from "./chart.js";
import { drawCurves } from "./curves.js";
import { currentRules, desk, filledRows, lengthChoice, on, wholeText } from "./desk.js";
import { make, partsOf, percent, reporting, setText } from "./dom.js";

const isUnderWay = (run) => run?.state === "loading" || run?.state === "training";

function describe(run, report) {
  const outdated = run.is_current ? "" : " Out of date: the rules or model have changed.";
  if (run.state === "loading") return `Run ${run.id} is starting…`;
  if (run.state === "training") {
    return `Run ${run.id}: about ${clock(Math.max(0, run.max_seconds - report.seconds))} left.${outdated}`;
  }
  if (run.message) return `Run ${run.id} ${run.state}. ${run.message}`;
  const ended = `Run ${run.id} ${run.state} after ${clock(report.seconds)}`;
  return run.has_adapter ? `${ended}.${outdated}` : `${ended}, before it had learned anything.`;
}

export function mount(element, server) {
  const parts = partsOf(element);
  let listed = "";

  function listRuns(runs, chosen) {
    const usable = runs.filter((run) => run.has_adapter);
    const listing = JSON.stringify([usable, chosen]);
    if (listing === listed) return;
    listed = listing;
    parts.choice.hidden = !usable.length;
    parts.runs.replaceChildren(make("option", { value: "" }, "The base model"), ...usable.map(({ id, targets }) =>
      make("option", { value: id }, `Run ${id}: ${targets.map((t) => `${t.name} ${percent(t.share)}`).join(", ")}`)));
    const run = usable.find(({ id }) => id === chosen);
    parts.runs.value = run?.id ?? "";
    const idle = run && !run.serves;
    setText(parts.note, idle ? "It was trained for other rules or another model, so the base model stands in." : "");
    setText(parts.start, run?.serves ? "Retrain" : "Train");
  }

  const refresh = poll(async () => {
    if (!desk.draft) return 200;
    const { runs, chosen, report } = await call(server.training_status, { rules: currentRules() });
    const [run] = runs;
    const underWay = isUnderWay(run);
    parts.about.hidden = Boolean(run);
    parts.start.hidden = parts.seconds.hidden = underWay;
    parts.stop.hidden = parts.progress.hidden = !underWay;
    if (report) parts.progress.value = report.progress;
    else parts.progress.removeAttribute("value");
    setText(parts.status, run ? describe(run, report) : "");
    parts.curves.hidden = !report?.curves.measurements.length;
    if (!parts.curves.hidden) drawCurves(parts, run, report, filledRows().map((row) => row.colour));
    listRuns(runs, chosen);
    return underWay ? 700 : 4000;
  });

  const acting = (action) => () => reporting(parts.problem, action).then(refresh);
  parts.start.onclick = acting(async () => (await desk.checkRules()) && call(server.start_training, {
    text: wholeText(), rules: currentRules(), length: lengthChoice(), seconds: Number(parts.seconds.value),
  }));
  parts.stop.onclick = acting(() => call(server.stop_training));
  parts.runs.onchange = acting(() => call(server.choose_run, { id: Number(parts.runs.value) || null }));
  on("rules-settled", refresh);
  on("opened", refresh);
}
