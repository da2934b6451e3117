// The draft's length, kept up to date from the lines that change.

import { StateField } from "../codemirror.js";
import { t } from "../language.js";

const isSpace = (unit) => unit <= 32 || unit === 0xa0 || unit === 0x3000 || (unit >= 0x2000 && unit <= 0x200a);
// Kana and kanji, which are written without spaces.
const isUnspaced = (unit) => unit >= 0x3040 && unit <= 0x9fff;
const isSecondHalf = (unit) => unit >= 0xdc00 && unit <= 0xdfff;

/** A word is a run between white space, and characters are counted without it. */
export function lengthOf(doc, from = 0, to = doc.length) {
  let [words, characters, unspaced, inWord] = [0, 0, 0, false];
  for (const text of doc.iterRange(from, to)) {
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index);
      const isInk = !isSpace(unit);
      if (isInk && !inWord) words++;
      if (isInk && !isSecondHalf(unit)) characters++;
      if (isUnspaced(unit)) unspaced++;
      inWord = isInk;
    }
  }
  return { words, characters, unspaced };
}

export function describeLength({ words, characters, unspaced }) {
  if (unspaced > words) return t("{count} characters", { count: characters });
  return words === 1 ? t("1 word") : t("{count} words", { count: words });
}

export const lengthField = StateField.define({
  create: ({ doc }) => lengthOf(doc),
  update(length, { changes, startState, newDoc }) {
    if (changes.empty) return length;
    const { doc } = startState;
    let [start, end] = [doc.length, 0];
    changes.iterChangedRanges((from, to) => ([start, end] = [Math.min(start, from), to]));
    [start, end] = [doc.lineAt(start).from, doc.lineAt(end).to];
    const [was, is] = [lengthOf(doc, start, end), lengthOf(newDoc, start, end + newDoc.length - doc.length)];
    return Object.fromEntries(Object.entries(length).map(([name, count]) => [name, count - was[name] + is[name]]));
  },
});
