// The paper, and the tools round it.

import { call } from "./call.js";
import { openSearchPanel } from "./codemirror.js";
import { asRows, desk, emit, on } from "./desk.js";
import { make, partsOf, reporting, setText } from "./dom.js";
import { t } from "./language.js";
import { startOutline } from "./outline.js";
import { prefer, preference } from "./preferences.js";
import { describeLength, lengthField, lengthOf } from "./prose/counting.js";
import { ghostField } from "./prose/ghost.js";
import { startMatches } from "./prose/matches.js";
import { putUpPaper } from "./prose/view.js";
import { startSnapshots } from "./snapshots.js";

// Counting a longer selection at each step of a drag would slow the drag.
const MAX_COUNTED = 200_000;

function describeCount({ state }) {
  const [{ from, to }, whole] = [state.selection.main, state.field(lengthField)];
  if (from === to || to - from > MAX_COUNTED) return describeLength(whole);
  return t("{part} selected", { part: describeLength(lengthOf(state.doc, from, to)) });
}

function hint({ state }) {
  if (state.field(ghostField)) return t("Tab accepts · Alt+↓ next · Esc hides");
  return state.selection.main.empty ? "" : t("Ctrl+Enter for alternatives");
}

async function offerSamples(parts, server) {
  const { sample, set: sets } = await call(server.first_visit);
  parts.samples.replaceChildren(...sets.map(({ name, about, rule }) => {
    const onclick = () => reporting(parts.problem, async () => {
      await desk.create({ ...sample, rules: asRows(rule) });
      emit("ask");
    });
    return make("button", { onclick }, make("strong", {}, t(name)), make("span", { className: "muted" }, t(about)));
  }));
}

export function mount(element, server) {
  const parts = partsOf(element);
  putUpPaper(parts.paper);
  startOutline(parts);
  startSnapshots(parts, server);
  const findMatches = startMatches(server, parts.problem);
  parts.find.onclick = () => openSearchPanel(desk.editor);
  for (const name of ["matches", "accepted"]) {
    parts[name].checked = preference(name) === "on";
    parts[name].onchange = () => {
      prefer(name, parts[name].checked ? "on" : "off");
      findMatches();
    };
  }

  function describe() {
    setText(parts.count, describeCount(desk.editor));
    setText(parts.hint, hint(desk.editor));
    parts.welcome.hidden = desk.editor.state.doc.length > 0 || desk.draft.rules.length > 0;
  }
  for (const event of ["moved", "ghost", "rules", "opened"]) on(event, describe);
  reporting(parts.problem, () => offerSamples(parts, server));
}
