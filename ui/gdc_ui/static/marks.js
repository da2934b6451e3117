// Highlights, and the chips that name rules.

import { colourClass, make } from "./dom.js";
import { t } from "./language.js";

export function chip(rule, text, className = "") {
  return make("span", { className: `chip ${colourClass(rule.colour)} ${className}`, title: rule.name },
    make("span", { className: "badge" }, String(rule.number)), make("span", { className: "name" }, rule.name), text);
}

export const numbered = (rules, colours) =>
  rules.map(({ name, share }, index) => ({ name, share, number: index + 1, colour: colours[index] ?? index }));

/** The text in runs, each with the rules that mark it. Spans count code points, as `[...text]` does, and may overlap. */
export function pieces({ text, spans }, rules) {
  const characters = [...text];
  const edges = [...new Set([0, characters.length, ...spans.flatMap(({ start, end }) => [start, end])])];
  edges.sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const start = edges[index];
    const here = rules.filter(({ name }) => spans.some((s) => s.rule === name && s.start <= start && end <= s.end));
    return [characters.slice(start, end).join(""), here];
  });
}

export const markAttributes = (rules) => ({
  "class": colourClass(rules[0].colour),
  "title": rules.map(({ name }) => name).join(", "),
  "data-rules": rules.map(({ number }) => number).join(","),
});

export const highlighted = (candidate, rules) => pieces(candidate, rules).map(([piece, here], index) => {
  if (!here.length) return index ? piece : piece.trimStart();
  const mark = make("mark", {}, piece);
  for (const [name, value] of Object.entries(markAttributes(here))) mark.setAttribute(name, value);
  return mark;
});

export function verdict(rule, met) {
  const said = (sign, word, className) => chip(rule, make("span", { title: word }, sign, make("span", { className: "word" }, ` ${word}`)), className);
  if (met === null) return said("?", t("cannot judge this language"), "missed");
  if (rule.share === 0) return met ? said("✗", t("found"), "missed") : said("✓", t("avoided"), "met");
  return met ? said("✓", t("met"), "met") : said("✗", t("missed"), "missed");
}
