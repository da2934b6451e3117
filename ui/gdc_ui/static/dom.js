// Users' text enters the page only as text nodes and property values, never as markup.

import { t } from "./language.js";

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** The descendants that have a `data-part` attribute, by its value. */
export function partsOf(element) {
  return Object.fromEntries([...element.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Runs `action`, and shows in `element` why it failed, or nothing. */
export async function reporting(element, action) {
  try {
    await action();
    setText(element, "");
  } catch (error) {
    setText(element, error.message);
  }
}

export const percent = (share) => `${Math.round(100 * share)}%`;

const COLOURS = 6;
export const colourClass = (colour) => `colour-${colour % COLOURS}`;

export const button = (text, onclick, className = "quiet") => make("button", { className, onclick }, text);

/** A line of a list: what it is, something about it, and what can be done with it. */
export const entry = (title, about, ...actions) => make("li", { className: "entry" },
  make("div", {}, make("strong", {}, title), make("span", { className: "muted small" }, about)), ...actions);

/** Says in `element` what was done, with a button that takes it back. */
export function offerUndo(element, done, undo) {
  element.replaceChildren(done, " ", button(t("Undo"), () => {
    element.replaceChildren();
    undo();
  }));
}
