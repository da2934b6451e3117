// A suggestion on its way into the draft. An offer is {from, to, text}: `text` in place of that range.
// If the range already holds the start of `text`, only the rest is on offer.

import { Decoration, EditorView, isolateHistory, StateEffect, StateField, WidgetType } from "../codemirror.js";
import { make } from "../dom.js";
import { markAccepted } from "./accepted.js";

const setGhost = StateEffect.define();
const words = new Intl.Segmenter(undefined, { granularity: "word" });

function outstanding(state, { from, to, text, replaces }) {
  return !replaces && text.startsWith(state.sliceDoc(from, to)) ? { from: to, to, text: text.slice(to - from) } : { from, to, text };
}

class Ghost extends WidgetType {
  constructor(text) {
    super();
    this.text = text;
  }

  eq(other) {
    return other.text === this.text;
  }

  toDOM() {
    return make("span", { className: "ghost", ariaHidden: true }, this.text);
  }
}

function decorations(state) {
  const offer = state.field(ghostField);
  if (!offer) return Decoration.none;
  const { from, to, text } = outstanding(state, offer);
  const struck = from < to ? [Decoration.mark({ class: "replaced" }).range(from, to)] : [];
  return Decoration.set([...struck, Decoration.widget({ widget: new Ghost(text), side: 1 }).range(to)]);
}

export const ghostField = StateField.define({
  create: () => null,
  update(offer, transaction) {
    const effect = transaction.effects.findLast((each) => each.is(setGhost));
    if (effect) return effect.value;
    if (!offer || !(transaction.docChanged || transaction.selection)) return offer;
    // It stays only while the writer types, or takes, its own words.
    const { empty, head } = transaction.newSelection.main;
    if (!transaction.docChanged || !empty || head < offer.from || transaction.changes.touchesRange(-1, offer.from - 1)) return null;
    const isUnderWay = head - offer.from < offer.text.length && offer.text.startsWith(transaction.newDoc.sliceString(offer.from, head));
    return isUnderWay && (head > offer.from || !offer.replaces) ? { ...offer, to: head, replaces: false } : null;
  },
  provide: (field) => [
    EditorView.decorations.compute([field], decorations),
    // An input method draws its own text at the cursor.
    EditorView.domEventObservers({ compositionstart: (_, view) => void setTimeout(dismissGhost, 0, view) }),
  ],
});

export const showGhost = (view, offer) =>
  view.dispatch({ effects: offer ? [setGhost.of(offer), EditorView.scrollIntoView(offer.to)] : setGhost.of(null) });

export function dismissGhost(view) {
  if (!view.state.field(ghostField)) return false;
  showGhost(view, null);
  return true;
}

function put(view, { from, to, text }, effects = []) {
  const end = from + view.state.toText(text).length;
  view.dispatch({
    changes: { from, to, insert: text },
    selection: { anchor: end },
    effects: [markAccepted.of({ from, to: end }), ...effects],
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
  view.focus();
  return true;
}

/** As one undo step. */
export const accept = (view, offer) => put(view, outstanding(view.state, offer), [setGhost.of(null)]);

export function acceptGhost(view) {
  const offer = view.state.field(ghostField);
  return Boolean(offer) && accept(view, offer);
}

export function acceptGhostWord(view) {
  const offer = view.state.field(ghostField);
  if (!offer) return false;
  const rest = outstanding(view.state, offer);
  const second = [...words.segment(rest.text)].filter(({ isWordLike }) => isWordLike)[1];
  // Punctuation goes with its word, and a space or an opening quote with the next.
  return put(view, { ...rest, text: second ? rest.text.slice(0, second.index).replace(/\s.?$|[「『（]$/s, "").trimEnd() : rest.text });
}
