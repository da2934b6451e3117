// The cards of the latest request, and the one of them that is previewed at the cursor.

import { Card, seat } from "./card.js";
import { desk, on } from "./desk.js";
import { setText } from "./dom.js";
import { t, told } from "./language.js";
import { chip, numbered } from "./marks.js";
import { isAtSpot, offerFor } from "./placing.js";
import { accept, acceptGhost, ghostField, showGhost } from "./prose/ghost.js";

function tally(rule, { slate, n }) {
  if (rule.share === 0) return chip(rule, t("never"));
  const delivered = slate.candidates.filter(({ met }) => met[rule.name]).length;
  const wanted = slate.wanted[rule.name];
  return chip(rule, t("{delivered} of {n}", { delivered, n }) + (delivered === wanted ? "" : t(", {wanted} wanted", { wanted })));
}

export class SlateView {
  /** What the cards show: {slate, colours, rules, n, kept} and the spot. `kept` is by text: {id, starred}. */
  shown = null;
  /** Whether the first finished card is to be previewed. The writer's next move cancels that. */
  previewsFirst = false;
  #cards = [];
  #previewed = null;

  constructor(parts, onStar) {
    Object.assign(this, { parts, onStar });
    on("accept", (index) => this.#accept(this.#cards[index]));
    on("browse", (step) => this.#browse(step));
    on("moved", () => (this.previewsFirst = false));
    on("ghost", () => desk.editor.state.field(ghostField) || this.#mark(null));
  }

  get size() {
    return this.#cards.length;
  }

  layOut(count) {
    this.#preview(null);
    this.#cards = Array.from({ length: count }, (_, index) => {
      const card = new Card({ number: index + 1, onAccept: () => this.#accept(card), onStar: () => this.onStar(card) });
      // Not after a drag, which selects words to copy.
      card.text.onclick = () => card.candidate?.done && getSelection().isCollapsed && (this.#preview(card), desk.editor.focus());
      return card;
    });
    this.parts.list.replaceChildren(...this.#cards.map((card) => card.element));
  }

  /** The next drawing is in the slate's own order. */
  unseat() {
    this.#preview(null);
    for (const card of this.#cards) card.candidate = null;
  }

  draw(busy) {
    const { parts, shown } = this;
    const slate = shown?.slate;
    const rules = slate ? numbered(slate.source.rules, shown.colours) : [];
    const previewedText = this.#previewed?.candidate?.text;
    const seated = seat(this.#cards, slate?.candidates ?? []);
    this.#cards.forEach((card, index) => {
      card.show(seated[index], rules, busy);
      card.showStar(shown?.kept?.find(({ text }) => text === seated[index]?.text));
    });
    if (slate) slate.candidates = seated.filter(Boolean);
    parts.tally.replaceChildren(...rules.map((rule) => tally(rule, shown)));
    setText(parts.notices, slate?.notices?.map(told).join("\n") ?? "");
    parts.list.ariaBusy = busy;

    if (this.#previewed?.candidate?.text !== previewedText) this.#preview(null);
    // Not while cards may still change, or Tab could take a text that has only just appeared.
    if (this.previewsFirst && !busy && slate && isAtSpot(shown) && !desk.editor.composing) this.#preview(this.#finished()[0]);
  }

  #finished() {
    return this.#cards.filter((card) => card.candidate?.done);
  }

  #offer(card) {
    return offerFor(card.candidate.text, this.shown, this.#finished().map(({ candidate }) => candidate.text));
  }

  #mark(card) {
    this.#previewed = card;
    for (const each of this.#cards) each.element.ariaCurrent = each === card;
  }

  #preview(card) {
    if (!card && !this.#previewed) return;
    this.previewsFirst = false;
    showGhost(desk.editor, card && this.#offer(card));
    this.#mark(card ?? null);
    setText(this.parts.spoken, card?.candidate.text ?? "");
    card?.element.scrollIntoView({ block: "nearest" });
  }

  #browse(step) {
    const cards = this.#finished();
    const index = this.#previewed ? cards.indexOf(this.#previewed) + step : Math.min(step, 0);
    if (cards.length) this.#preview(cards.at(index % cards.length));
    return cards.length > 0;
  }

  #accept(card) {
    if (!card?.candidate?.done) return;
    if (card === this.#previewed) acceptGhost(desk.editor);
    else accept(desk.editor, this.#offer(card));
  }
}
