// Preferences, the help sheet, and the keys that work anywhere on the page.

import { desk, emit, isBatch } from "./desk.js";
import { partsOf, reporting } from "./dom.js";
import { prefer, preference } from "./preferences.js";

export function mount(element) {
  const parts = partsOf(element);
  for (const select of parts.settings.querySelectorAll("select")) {
    select.value = preference(select.name);
    select.onchange = () => reporting(parts.problem, async () => {
      prefer(select.name, select.value);
      if (select.name === "language") await desk.saveAll().then(() => location.reload());
      else desk.editor.requestMeasure();
    });
  }
  if (navigator.platform.startsWith("Mac")) {
    for (const key of parts.keys.querySelectorAll("kbd")) {
      key.textContent = key.dataset.mac ?? key.textContent.replace("Ctrl+", "⌘").replace("Alt+", "⌥").replace("Shift+", "⇧");
    }
  }
  parts.open.onclick = () => parts.settings.showModal();
  parts.help.onclick = () => parts.keys.showModal();

  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const action = {
      "F1": parts.help.onclick,
      "Mod-/": parts.help.onclick,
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
