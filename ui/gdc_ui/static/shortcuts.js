// The keys that work anywhere on the page.

import { desk, emit, isBatch } from "./desk.js";

export function startShortcuts(showHelp) {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const action = {
      "F1": showHelp,
      "Mod-/": showHelp,
      // Everything is saved as it is typed, and the browser would offer to save the page.
      "Mod-s": () => desk.saveAll().catch(() => {}),
      // Leaving a field commits it, so a topic that was just typed gets its words first.
      "Mod-Enter": () => (isBatch() ? (document.activeElement.blur(), emit("fill")) : (desk.editor.focus(), emit("ask"))),
    }[(event.ctrlKey || event.metaKey ? "Mod-" : "") + event.key];
    if (event.key === "Escape") emit("stop");
    if (!action) return;
    event.preventDefault();
    action();
  });
}
