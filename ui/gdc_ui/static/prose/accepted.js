// Which words came from a suggestion. Whatever the writer types among them is the writer's.

import { Decoration, EditorView, invertedEffects, StateEffect, StateField } from "../codemirror.js";

const MARK = Decoration.mark({ class: "accepted" });

export const markAccepted = StateEffect.define({
  map: ({ from, to }, changes) => ({ from: changes.mapPos(from, 1), to: changes.mapPos(to, -1) }),
});

const marks = (ranges, length) =>
  ranges.filter(([from, to]) => from < to && to <= length).map(([from, to]) => MARK.range(from, to));

function cutOut(set, start, end) {
  const around = [];
  const overlaps = (from, to) => from < end && start < to;
  set.between(start, end, (from, to) => void (overlaps(from, to) && around.push([from, start], [end, to])));
  const filter = (from, to) => !overlaps(from, to);
  return around.length ? set.update({ filter, filterFrom: start, filterTo: end, add: marks(around, Infinity), sort: true }) : set;
}

export const acceptedField = StateField.define({
  create: () => Decoration.none,
  update(before, { changes, effects, newDoc }) {
    let set = before.map(changes);
    changes.iterChangedRanges((_, __, start, end) => start < end && (set = cutOut(set, start, end)));
    const added = effects.filter((each) => each.is(markAccepted)).map(({ value }) => [value.from, value.to]);
    return added.length ? set.update({ add: marks(added, newDoc.length), sort: true }) : set;
  },
  provide: (field) => EditorView.decorations.from(field),
});

// Undoing a deletion brings the marks back with the words.
const undoable = invertedEffects.of(({ changes, startState }) => {
  const effects = [];
  changes.iterChangedRanges((start, end) => startState.field(acceptedField).between(start, end, (from, to) => {
    if (Math.max(from, start) < Math.min(to, end)) effects.push(markAccepted.of({ from: Math.max(from, start), to: Math.min(to, end) }));
  }));
  return effects;
});

export const acceptedText = (ranges) => [acceptedField.init(({ doc }) => Decoration.set(marks(ranges, doc.length), true)), undoable];

/** [[from, to]], with neighbours joined. */
export function acceptedRanges(state) {
  const ranges = [];
  for (const cursor = state.field(acceptedField).iter(); cursor.value; cursor.next()) {
    const last = ranges.at(-1);
    if (last?.[1] >= cursor.from) last[1] = Math.max(last[1], cursor.to);
    else ranges.push([cursor.from, cursor.to]);
  }
  return ranges;
}
