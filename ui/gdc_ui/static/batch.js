// A draft's batch: starting it, and following its progress.

import { startAudit } from "./audit.js";
import { batchSettings, startBrief } from "./brief.js";
import { call, callModel } from "./call.js";
import { colours, desk, forThisDraft, isBatch, on, setView } from "./desk.js";
import { partsOf, reporting, setText } from "./dom.js";
import { offerExports, save } from "./files.js";
import { clock, t, told } from "./language.js";
import { LineList } from "./lines.js";
import { numbered } from "./marks.js";
import { poll } from "./timing.js";

function describe(status, isOutOfDate) {
  const { made, total, faulty, running, seconds_left: left } = status;
  return [
    t("{made} of {total} lines.", { made, total }),
    running && (left === undefined ? t("Writing…") : t("About {time} left.", { time: clock(left) })),
    faulty && t("Left out for breaking a rule or limit: {faulty}.", { faulty }),
    isOutOfDate && t("The brief or the rules have changed since."),
  ].filter(Boolean).join(" ");
}

export function mount(element, server) {
  const parts = partsOf(element);
  let [shown, page, status] = ["current", 0, null];
  const draft = () => desk.draft.id;
  const acting = (action) => () => reporting(parts.problem, action).then(() => refresh());
  const list = new LineList(parts.lines, async (name, values, onSaved) => {
    onSaved(await call(server[name], { draft: draft(), ...values }));
    audit(status, true);
    refresh();
  }, parts.problem);

  function show(which) {
    [shown, page, parts.shown.value] = [which, 0, Array.isArray(which) ? "found" : which];
    refresh();
  }

  const audit = startAudit(parts, server, show);

  function draw() {
    const isOutOfDate = Boolean(status) && desk.draft.view.batchAsked !== JSON.stringify(batchSettings());
    const running = Boolean(status?.running);
    parts.start.hidden = running && !isOutOfDate;
    parts.stop.hidden = parts.progress.hidden = !running;
    parts.again.hidden = !status || running;
    parts.shown.hidden = !status;
    setText(parts.start, !status ? t("Write the lines") : isOutOfDate ? t("Make the difference") : t("Fill the gaps"));
    setText(parts.status, status ? describe(status, isOutOfDate) : "");
    setText(parts.message, told(status?.message ?? ""));
    parts.pager.hidden = !(status?.pages > 1);
    list.show(status?.lines ?? [], numbered(status?.rules ?? [], isOutOfDate ? desk.draft.view.batchColours ?? [] : colours()));
    if (!status) return;
    parts.progress.value = status.made / status.total;
    setText(parts.page, t("Page {page} of {pages}", { page: status.page + 1, pages: status.pages }));
    [parts.previous.disabled, parts.next.disabled] = [status.page === 0, status.page + 1 === status.pages];
  }

  const refresh = poll(async () => {
    if (!desk.draft || !isBatch()) return 60_000;
    const asked = { draft: draft(), shown, page };
    const answer = await call(server.batch_status, asked);
    if (asked.draft !== draft() || asked.shown !== shown || asked.page !== page) return 0;
    [status, page] = [answer, answer?.page ?? 0];
    draw();
    audit(status);
    return status?.running ? 700 : 5000;
  });

  const start = (afresh) => acting(async () => {
    if (!(await forThisDraft(desk.checkRules()))) return;
    if (afresh && !confirm(t("Drop every line that is not locked, and write new ones?"))) return;
    await list.settled();
    const settings = batchSettings();
    const { table, ...asked } = settings;
    await forThisDraft(callModel(server.start_batch, { draft: draft(), settings: asked, afresh }));
    setView("batchAsked", JSON.stringify(settings));
    setView("batchColours", colours());
    parts.form.open = false;
    if (afresh) list.clear();
    show("current");
  });
  const stop = acting(() => call(server.stop_batch, { draft: draft() }));

  desk.saveLines = () => list.settled();
  startBrief(parts, server);
  [parts.start.onclick, parts.again.onclick, parts.stop.onclick] = [start(false), start(true), stop];
  parts.shown.onchange = () => show(parts.shown.value);
  parts.previous.onclick = acting(() => (page -= 1));
  parts.next.onclick = acting(() => (page += 1));
  offerExports(parts.exports, parts.problem, async (suffix) => {
    await list.settled();
    save(desk.draft.title + suffix, await callModel(server.export_lines, { draft: draft(), suffix }));
  });
  on("fill", start(false));
  on("rules", () => isBatch() && draw());
  on("view", (name) => (name === "mode" ? refresh() : name === "batch" && draw()));
  on("opened", () => {
    status = null;
    parts.form.open = !desk.draft.view.batchAsked;
    setText(parts.problem, "");
    list.clear();
    draw();
    audit(null);
    show("current");
  });
}
