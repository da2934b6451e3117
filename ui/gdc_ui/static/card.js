// Cards keep their nodes while text streams in, or clicks and selections would be lost.

import { colourClass, make, setText } from "./dom.js";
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

export class Card {
  candidate = null;
  /** Its place in the history: {id, starred}. */
  kept = null;
  #drawn = "";

  /** Without `onAccept` it is only for reading. */
  constructor({ number, onAccept, onStar } = {}) {
    this.text = make("p", { className: "prose" });
    this.marks = make("div", { className: "chips" });
    this.star = make("button", { className: "star quiet", ariaLabel: t("Star"), disabled: true, onclick: onStar });
    this.button = make("button", { className: "accept", onclick: onAccept }, t("Accept"));
    if (number < 10) this.button.append(make("span", { className: "key", ariaHidden: true, title: `Alt+${number}` }, String(number)));
    const actions = onAccept ? [this.star, this.button] : [];
    this.element = make("li", { className: "card" }, this.text, make("div", { className: "bar" }, this.marks, ...actions));
  }

  showStar(kept) {
    this.kept = kept;
    this.star.disabled = !kept;
    this.star.ariaPressed = Boolean(kept?.starred);
    setText(this.star, kept?.starred ? "★" : "☆");
  }

  show(candidate, rules, busy) {
    this.candidate = candidate;
    this.element.hidden = !candidate && !busy;
    this.element.classList.toggle("writing", !candidate?.done);
    this.button.disabled = !candidate?.done;
    const drawing = JSON.stringify([candidate, rules]);
    if (drawing === this.#drawn) return;
    this.#drawn = drawing;
    this.text.replaceChildren(...(candidate ? highlighted(candidate, rules) : []));
    this.text.classList.toggle("new-paragraph", /^\s*\n/.test(candidate?.text ?? ""));
    this.marks.replaceChildren(...(candidate?.done ? rules.map((rule) => verdict(rule, candidate.met[rule.name])) : []));
  }
}

export function verdict(rule, met) {
  const said = (sign, word, className) => chip(rule, make("span", { title: word }, sign, make("span", { className: "word" }, ` ${word}`)), className);
  if (met === null) return said("?", t("cannot judge this language"), "missed");
  if (rule.share === 0) return met ? said("✗", t("found"), "missed") : said("✓", t("avoided"), "met");
  return met ? said("✓", t("met"), "met") : said("✗", t("missed"), "missed");
}

/** Gives each candidate a card, and leaves it there. */
export function seat(cards, candidates) {
  const seated = cards.map((card) => candidates.find(({ id }) => id === card.candidate?.id));
  const newcomers = candidates.filter((candidate) => !seated.includes(candidate));
  return seated.map((candidate) => candidate ?? newcomers.shift() ?? null);
}
