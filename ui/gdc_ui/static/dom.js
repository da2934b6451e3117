// Users' text enters the page only as text nodes and property values, never as markup.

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

export const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const percent = (share) => `${Math.round(100 * share)}%`;

const COLOURS = 6;
export const colourClass = (colour) => `colour-${colour % COLOURS}`;
