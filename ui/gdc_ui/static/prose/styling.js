// Headings, italics and bold are plain Markdown marks in the text. This makes them look like what they mean.

import { Decoration, MatchDecorator, ViewPlugin } from "../codemirror.js";
import { selected } from "../desk.js";
import { headingLevel } from "./headings.js";

const [FAINT, ITALIC, BOLD] = ["faint", "italic", "bold"].map((name) => Decoration.mark({ class: name }));
const HEADING = Decoration.line({ class: "chapter" });

const emphasis = new MatchDecorator({
  regexp: /(?<![\\*])(\*{1,3})(?=[^\s*])[^*]*?[^\s\\*]\1(?!\*)|(?<![\\\p{L}\p{N}_])(_)(?=[^\s_])[^_]*?[^\s\\_]_(?![\p{L}\p{N}_])/gu,
  decorate(add, from, to, match) {
    const width = (match[1] ?? match[2]).length;
    add(from, from + width, FAINT);
    if (width !== 2) add(from + width, to - width, ITALIC);
    if (width > 1) add(from + width, to - width, BOLD);
    add(to - width, to, FAINT);
  },
});

const chapters = new MatchDecorator({
  regexp: /^.+$/g,
  decorate(add, from, _, [line], view) {
    if (!headingLevel(line) || view.state.doc.lineAt(from).from !== from) return;
    add(from, from, HEADING);
    if (line.startsWith("#")) add(from, from + line.indexOf(" "), FAINT);
  },
  maxLength: Infinity,
});

export const styling = [emphasis, chapters].map((decorator) => ViewPlugin.define((view) => ({
  decorations: decorator.createDeco(view),
  update(update) {
    this.decorations = decorator.updateDeco(update, this.decorations);
  },
}), { decorations: (plugin) => plugin.decorations }));

export function toggleMarks(view, marks) {
  const { state } = view;
  const { main } = state.selection;
  const { from: start, to: end } = selected((main.empty && state.wordAt(main.head)) || main);
  const around = Math.min(/\**$/.exec(state.sliceDoc(Math.max(0, start - 3), start))[0].length, /^\**/.exec(state.sliceDoc(end, end + 3))[0].length);
  const shift = around & marks.length ? -marks.length : marks.length;
  const changes = shift < 0
    ? [{ from: start + shift, to: start }, { from: end, to: end - shift }]
    : [{ from: start, insert: marks }, { from: end, insert: marks }];
  view.dispatch({ changes, selection: { anchor: start + shift, head: end + shift }, userEvent: "input" });
  return true;
}
