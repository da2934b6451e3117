// Starts each panel, and holds what is true of them all.

import { make } from "./dom.js";
import { stopGradiosTimers } from "./idle.js";
import { t, translate } from "./language.js";

// A key that an input method is using, such as the Enter that confirms a word, is no shortcut.
// Safari ends the composition first, and leaves only the key code. The editor minds this itself.
addEventListener("keydown", (event) => {
  if ((event.isComposing || event.keyCode === 229) && !event.target.isContentEditable) event.stopImmediatePropagation();
}, true);

stopGradiosTimers();

export async function mount(name, element, server) {
  translate(element);
  for (const dialog of element.querySelectorAll("dialog")) {
    dialog.closedBy = "any";
    dialog.firstElementChild.append(make("button", { className: "close", onclick: () => dialog.close() }, t("Close")));
  }
  (await import(`./${name}.js`)).mount(element, server);
}
