// The rules' matches, in the part of the draft that is in view.

import { callModel } from "../call.js";
import { Decoration, EditorView, StateEffect, StateField } from "../codemirror.js";
import { colours, currentRules, desk, on, slice } from "../desk.js";
import { reporting } from "../dom.js";
import { markAttributes, numbered, pieces } from "../marks.js";
import { preference } from "../preferences.js";
import { debounce, oneAtATime } from "../timing.js";

const PAUSE = 300;
const MAX_UNITS = 30_000;
const setMatches = StateEffect.define();

export const matchesField = StateField.define({
  create: () => Decoration.none,
  update: (set, { effects, changes }) => effects.findLast((each) => each.is(setMatches))?.value ?? set.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

async function matchesInView(server) {
  const [rules, tints] = [currentRules(), colours()];
  if (preference("matches") !== "on" || !rules.length) return [];
  const longest = desk.editor.visibleRanges.reduce((a, b) => (b.to - b.from > a.to - a.from ? b : a), { from: 0, to: 0 });
  let { from } = longest;
  const text = slice(from, Math.min(longest.to, from + MAX_UNITS));
  const found = await callModel(server.find_matches, { text, rules });
  return pieces({ text, spans: found.spans }, numbered(found.rules, tints)).flatMap(([piece, here]) => {
    from += piece.length;
    return here.length ? Decoration.mark({ tagName: "mark", attributes: markAttributes(here) }).range(from - piece.length, from) : [];
  });
}

/** Returns a function that looks again. */
export function startMatches(server, problem) {
  const find = debounce(oneAtATime(() => reporting(problem, async () => {
    if (!desk.draft || desk.editor.composing) return;
    const { doc } = desk.editor.state;
    let marks = [];
    try {
      marks = await matchesInView(server);
    } finally {
      const { state } = desk.editor;
      // If the text has changed, another look is on its way.
      if (doc === state.doc && (marks.length || state.field(matchesField).size)) {
        desk.editor.dispatch({ effects: setMatches.of(Decoration.set(marks)) });
      }
    }
  })), PAUSE);
  for (const event of ["typed", "scrolled", "rules-settled", "opened"]) on(event, find);
  desk.editor.contentDOM.addEventListener("compositionend", find);
  return find;
}
