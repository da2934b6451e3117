// Cards keep their nodes while text streams in, or clicks and selections would be lost.

import { colourClass, make } from "./dom.js";

export function chip(rule, text, className = "") {
  return make("span", { className: `chip ${colourClass(rule.colour)} ${className}`, title: rule.name },
    make("span", { className: "badge" }, String(rule.number)), make("span", { className: "name" }, rule.name), text);
}

export const numbered = (rules, colours) =>
  rules.map(({ name, share }, index) => ({ name, share, number: index + 1, colour: colours[index] ?? index }));

/** Spans count code points, as `[...text]` does. They may overlap. */
export function highlighted({ text, spans }, rules) {
  const characters = [...text];
  const edges = [...new Set([0, characters.length, ...spans.flatMap(({ start, end }) => [start, end])])];
  edges.sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const start = edges[index];
    const piece = characters.slice(start, end).join("");
    const here = rules.filter(({ name }) => spans.some((s) => s.rule === name && s.start <= start && end <= s.end));
    if (!here.length) return start ? piece : piece.trimStart();
    const mark = make("mark", { className: colourClass(here[0].colour) }, piece);
    mark.title = here.map(({ name }) => name).join(", ");
    mark.dataset.rules = here.map(({ number }) => number).join(",");
    return mark;
  });
}

export class Card {
  candidate = null;
  #drawn = "";

  constructor(number, onAccept) {
    this.text = make("p", { className: "prose" });
    this.marks = make("div", { className: "chips" });
    this.button = make("button", { className: "accept", onclick: onAccept }, "Accept");
    if (number < 10) this.button.title = `Alt+${number}`;
    this.element = make("li", { className: "card" }, this.text, make("div", { className: "bar" }, this.marks, this.button));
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
  if (met === null) return chip(rule, "? cannot judge this language", "missed");
  if (rule.share === 0) return met ? chip(rule, "✗ found", "missed") : chip(rule, "✓ avoided", "met");
  return met ? chip(rule, "✓ met", "met") : chip(rule, "✗ missed", "missed");
}

/** Gives each candidate a card, and leaves it there. */
export function seat(cards, candidates) {
  const seated = cards.map((card) => candidates.find(({ id }) => id === card.candidate?.id));
  const newcomers = candidates.filter((candidate) => !seated.includes(candidate));
  return seated.map((candidate) => candidate ?? newcomers.shift() ?? null);
}
