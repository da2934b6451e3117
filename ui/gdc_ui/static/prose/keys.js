import { defaultKeymap, historyKeymap, keymap, searchKeymap } from "../codemirror.js";
import { emit } from "../desk.js";
import { acceptGhost, acceptGhostWord, dismissGhost } from "./ghost.js";
import { toggleMarks } from "./styling.js";

const emitting = (key, event, detail) => ({ key, run: () => (emit(event, detail), true) });
// Where there is nothing to do, the key keeps its usual meaning.
const trying = (key, event, detail) => ({ key, run: () => emit(event, detail) });
const accepting = [1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((number) =>
  // Some browsers keep Alt+digit for their tabs. On a Mac it types a character, so Ctrl stands in.
  [{ ...emitting(`Alt-${number}`, "accept", number - 1), mac: `Ctrl-${number}` },
    emitting(`Ctrl-Shift-${number}`, "accept", number - 1)]);

// A programmer's keys move, copy and delete lines, and here a line is a whole paragraph.
const FOR_CODE = ["Alt-ArrowUp", "Alt-ArrowDown", "Shift-Alt-ArrowUp", "Shift-Alt-ArrowDown", "Shift-Mod-k", "Mod-[", "Mod-]",
  "Mod-/", "Enter", "Mod-d", "Mod-Shift-l", "Mod-Alt-g"];
const usual = [...searchKeymap, ...historyKeymap, ...defaultKeymap].filter(({ key }) => !FOR_CODE.includes(key));

export const keys = keymap.of([
  emitting("Mod-Enter", "ask"),
  trying("Escape", "stop"),
  { key: "Escape", run: dismissGhost },
  { key: "Tab", run: acceptGhost },
  { key: "Mod-ArrowRight", run: acceptGhostWord },
  trying("Alt-ArrowDown", "browse", 1),
  trying("Alt-ArrowUp", "browse", -1),
  ...accepting,
  { key: "Enter", run: newLine, shift: newLine },
  { key: "Mod-i", run: (view) => toggleMarks(view, "*") },
  { key: "Mod-b", run: (view) => toggleMarks(view, "**") },
  emitting("Mod-Shift-o", "outline"),
  ...usual,
]);

/** CodeMirror's own also trims the spaces round the cursor, and copies the indent. */
function newLine(view) {
  view.dispatch(view.state.replaceSelection("\n"), { scrollIntoView: true, userEvent: "input" });
  return true;
}
