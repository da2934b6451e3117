// The page and the app speak English. Another language is a catalogue, looked up by the English text.

import { preference } from "./preferences.js";

export const language = preference("language");
const { page, messages } = language === "en"
  ? { page: {}, messages: {} }
  : await (await fetch(`/gdc/${language}.json`)).json();

const shown = (value) => (typeof value === "number" ? value.toLocaleString(language) : value);

/** `t("{count} words", { count })` */
export const t = (english, values = {}) =>
  (Object.hasOwn(page, english) ? page[english] : english).replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));

const literal = (text) => text.replace(/[.*+?^$()|[\]\\{}]/g, "\\$&");
// The longest first, so that a general wording does not take a message from a particular one.
const wordings = Object.entries(messages).sort(([a], [b]) => b.length - a.length)
  .map(([english, other]) => [new RegExp(`^${english.split("{}").map(literal).join("(.*?)")}$`, "s"), other]);

/** A message from Python. In the catalogue `{1}` is its first variable part, and `{1t}` that part translated. */
export function told(message) {
  for (const [pattern, other] of wordings) {
    const parts = pattern.exec(message);
    if (parts) return other.replace(/\{(\d)(t?)\}/g, (_, index, nested) => (nested ? told(parts[index]) : parts[index]));
  }
  return message;
}

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const when = (seconds) =>
  new Date(1000 * seconds).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

/** For a panel's markup, before any text of the writer's is in it. */
export function translate(element) {
  element.lang = document.documentElement.lang = language;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) walker.currentNode.data = walker.currentNode.data.replace(/\S(.*\S)?/s, (text) => t(text));
  for (const name of ["aria-label", "placeholder", "title"]) {
    for (const each of element.querySelectorAll(`[${name}]`)) each.setAttribute(name, t(each.getAttribute(name)));
  }
}
