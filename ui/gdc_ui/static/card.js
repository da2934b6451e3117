// Cards keep their nodes while text streams in, or clicks and selections would be lost.

import { make, setText } from "./dom.js";
import { t } from "./language.js";
import { highlighted, verdict } from "./marks.js";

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

/** Gives each candidate a card, and leaves it there. */
export function seat(cards, candidates) {
  const seated = cards.map((card) => candidates.find(({ id }) => id === card.candidate?.id));
  const newcomers = candidates.filter((candidate) => !seated.includes(candidate));
  return seated.map((candidate) => candidate ?? newcomers.shift() ?? null);
}
