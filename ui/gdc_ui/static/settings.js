// Preferences, and the help sheet.

import { desk } from "./desk.js";
import { partsOf, reporting } from "./dom.js";
import { prefer, preference } from "./preferences.js";
import { startShortcuts } from "./shortcuts.js";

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
  startShortcuts(parts.help.onclick);
}
