// What was wanted and delivered, and the lines that deserve a look.

import { callModel } from "./call.js";
import { desk } from "./desk.js";
import { button, colourClass, make } from "./dom.js";
import { t } from "./language.js";
import { chip, numbered } from "./marks.js";
import { oneAtATime } from "./timing.js";

// While lines arrive, auditing may take this part of the time.
const BUSY_SHARE = 0.03;
const SHORTEST_PAUSE = 3000;

function bar(rule, wanted, delivered, total) {
  const label = t("{delivered} of {wanted} wanted", { delivered, wanted });
  const chart = make("div", { className: `delivery ${colourClass(rule.colour)}`, role: "img", ariaLabel: label });
  chart.style.setProperty("--delivered", `${(100 * delivered) / total}%`);
  chart.style.setProperty("--wanted", `${(100 * wanted) / total}%`);
  return make("div", { className: "chips" }, chip(rule, `${label} ${delivered === wanted ? "✓" : ""}`), chart);
}

/** Returns a function to call with each new status. `show` lists some lines by their numbers. */
export function startAudit(parts, server, show) {
  let [status, seen, notBefore] = [null, "", 0];

  const run = oneAtATime(async () => {
    const [{ id }, { rules: described, total }, started] = [desk.draft, status ?? {}, performance.now()];
    const found = described && await callModel(server.audit, { draft: id }).catch(() => void (seen = ""));
    notBefore = started + Math.max(SHORTEST_PAUSE, (performance.now() - started) / BUSY_SHARE);
    if (!found || id !== desk.draft.id) return;
    const rules = numbered(described, desk.draft.view.batchColours ?? []);
    parts.counts.replaceChildren(...found.counts.flatMap(([name, wanted, delivered]) =>
      rules.filter((rule) => rule.name === name).map((rule) => bar(rule, wanted, delivered, total))));
    for (const [kind, { count, first }] of Object.entries(found.findings)) {
      const links = first.map(([label, numbers]) => button(kind === "twins" ? label : `${label} (${numbers.length})`, () => show(numbers)));
      const rest = count > first.length ? t("and {count} more", { count: count - first.length }) : count ? "" : t("None");
      parts[kind].replaceChildren(...links, make("span", { className: "muted" }, rest));
    }
    [parts.audit.hidden, parts.noAudit.hidden] = [false, true];
  });

  return (latest, isChanged = false) => {
    status = latest;
    const facts = JSON.stringify([status?.made, status?.running, status?.rules, status?.total]);
    if (!status) [parts.audit.hidden, parts.noAudit.hidden] = [true, false];
    if (!isChanged && (facts === seen || (status?.running && performance.now() < notBefore))) return;
    seen = facts;
    run();
  };
}
