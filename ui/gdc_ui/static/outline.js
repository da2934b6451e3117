// The list of chapters.

import { EditorView } from "./codemirror.js";
import { desk, on } from "./desk.js";
import { make } from "./dom.js";
import { describeLength, lengthOf } from "./prose/counting.js";
import { headings } from "./prose/headings.js";

export function startOutline(parts) {
  function go(anchor) {
    parts.outlineDialog.close();
    desk.editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 30 }) });
    desk.editor.focus();
  }

  function show() {
    const { doc, selection } = desk.editor.state;
    const found = headings(doc);
    const here = found.findLast(({ from }) => from <= selection.main.head);
    parts.noChapters.hidden = found.length > 0;
    parts.chapters.replaceChildren(...found.map((heading, index) => {
      const length = describeLength(lengthOf(doc, heading.to, found[index + 1]?.from ?? doc.length));
      const link = make("button", { ariaCurrent: heading === here, onclick: () => go(heading.from) },
        make("span", {}, heading.title), make("span", { className: "muted small" }, length));
      link.style.setProperty("--level", heading.level - 1);
      return make("li", {}, link);
    }));
    parts.outlineDialog.showModal();
    parts.chapters.querySelector("[aria-current=true]")?.focus();
  }

  parts.chapters.onkeydown = (event) => {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!side) return;
    event.preventDefault();
    event.target.parentElement[side]?.firstElementChild.focus();
  };
  parts.outline.onclick = show;
  on("outline", show);
}
