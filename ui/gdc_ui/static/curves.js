// Draws a run's report.

import { chart } from "./chart.js";
import { colourClass, percent, setText } from "./dom.js";
import { t } from "./language.js";
import { chip, numbered } from "./marks.js";

const SHORTEST_AXIS = 30;

export function drawCurves(parts, run, report, colours) {
  const { steps, measurements } = report.curves;
  const last = measurements.at(-1);
  const seconds = Math.max(SHORTEST_AXIS, report.seconds);
  const rules = numbered(run.targets, colours);

  const series = rules.map(({ name, share, colour }) => ({
    className: colourClass(colour),
    target: share,
    points: measurements.map((m) => [m.seconds, m.shares[name], ...m.intervals[name]]),
  }));
  const label = t("Each rule’s share of unguided samples");
  parts.shares.replaceChildren(chart({ label, series, seconds, top: 1, height: 104, format: percent }));
  parts.legend.replaceChildren(...rules.map((rule) =>
    chip(rule, t("{share}, target {target}", { share: percent(last.shares[rule.name]), target: percent(rule.share) }))));

  function small(label, points, format = String) {
    const top = Math.ceil(Math.max(1, ...points.flatMap((point) => point.slice(1))));
    return chart({ label, series: [{ points }], seconds, top: format === percent ? 1 : top, height: 60, format });
  }
  const withMargin = (name) => measurements.filter((m) => m[name] !== null)
    .map((m) => [m.seconds, m[name], m[name] - m[`${name}_margin`], m[name] + m[`${name}_margin`]]);
  setText(parts.driftTitle, t("Drift from the base model: {drift}", { drift: last.drift.toFixed(1) }));
  parts.drift.replaceChildren(small(t("Drift"), withMargin("drift")));
  parts.varietyTitle.hidden = parts.variety.hidden = last.variety === null;
  setText(parts.varietyTitle, t("Variety: {now}, from {then}", { now: percent(last.variety), then: percent(measurements[0].variety) }));
  parts.variety.replaceChildren(small(t("Variety"), withMargin("variety"), percent));

  const judged = steps.filter((s) => s.kl_to_target !== null);
  parts.kl.replaceChildren(small(t("KL to the target"), judged.map((s) => [s.seconds, s.kl_to_target])));
  const step = steps.at(-1);
  setText(parts.details, [
    t("The last point is from {size} unguided samples. Bands are 95% intervals.", last),
    t("KL(π‖a), the drift: {nats} nats", { nats: `${last.drift.toFixed(2)} ± ${last.drift_margin.toFixed(2)}` }),
    judged.length && t("KL(p‖π), from one batch: {nats} nats", { nats: judged.at(-1).kl_to_target.toFixed(2) }),
    step && t("Effective sample size of the last batch: {size}", { size: `${step.effective_size.toFixed(1)} (${step.fit.replace("_", " ")})` }),
    ...Object.entries(report.lambda).map(([name, value]) => t("λ for {name}: {value}", { name, value: value.toFixed(2) })),
    t("Samples drawn: {samples}", report) + (report.reused_samples ? t(", and {reused_samples} reused", report) : ""),
    t("Better policies found: {count}", { count: steps.filter((s) => s.proposal_replaced).length }),
  ].filter(Boolean).join("\n"));
}
