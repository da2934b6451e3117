// Draws a run's report.

import { chip, numbered } from "./card.js";
import { chart } from "./chart.js";
import { colourClass, percent, setText } from "./dom.js";

export function drawCurves(parts, run, report, colours) {
  const { steps, measurements } = report.curves;
  const [last, step] = [measurements.at(-1), steps.at(-1)];
  const seconds = Math.max(run.max_seconds, report.seconds);
  const rules = numbered(run.targets, colours);

  const series = rules.map(({ name, share, colour }) => ({
    className: colourClass(colour), target: share, points: measurements.map((m) => [m.seconds, m.shares[name]]),
  }));
  const label = "Each rule's share of unguided samples";
  parts.shares.replaceChildren(chart({ label, series, seconds, top: 1, height: 104, format: percent }));
  parts.legend.replaceChildren(...rules.map((rule) =>
    chip(rule, `${percent(last.shares[rule.name])}, target ${percent(rule.share)}`)));

  function nats(label, points) {
    const top = Math.ceil(Math.max(1, ...points.map(([, value]) => value)));
    return chart({ label, series: [{ points }], seconds, top, height: 60, format: String });
  }
  setText(parts.driftTitle, `Drift from the base model: ${last.drift.toFixed(1)}`);
  parts.drift.replaceChildren(nats("Drift", measurements.map((m) => [m.seconds, m.drift])));
  const fitted = steps.filter((s) => s.kl_to_target !== null);
  parts.kl.replaceChildren(nats("KL to the target", fitted.map((s) => [s.seconds, s.kl_to_target])));
  setText(parts.details, [
    `Each share is from ${last.size} unguided samples. Drift is KL(π‖a) in nats.`,
    `Samples trained on: ${report.samples}`,
    `Proposal replaced: ${steps.filter((s) => s.proposal_replaced).length} of ${steps.length} batches`,
    ...(step ? [`Last fit: ${step.fit.replace("_", " ")}, effective sample size ${step.effective_size.toFixed(1)}`] : []),
    ...Object.entries(report.lambda).map(([name, value]) => `λ for ${name}: ${value.toFixed(2)}`),
  ].join("\n"));
}
