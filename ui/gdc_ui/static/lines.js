// A page of a batch's lines. Each keeps its nodes while others arrive, or an edit would be lost.

import { make, reporting, setText } from "./dom.js";
import { t, told } from "./language.js";
import { highlighted, verdict } from "./marks.js";

const SAVE_PAUSE = 400;

class LineView {
  #drawn = "";
  /** Whether it holds text that the store does not. */
  isEdited = false;
  /** The text last saved, until the page hears it back. A reply that was already on its way has the old one. */
  #awaited = null;
  /** The stored text that it stands for. Another tab can give its number to another line. */
  #seen = "";

  constructor(number, send) {
    const label = t("Line {number}", { number: number + 1 });
    this.text = make("div", { className: "prose", contentEditable: "plaintext-only", role: "textbox", ariaLabel: label });
    this.about = make("p", { className: "muted small" });
    this.fault = make("p", { className: "warning small" });
    this.marks = make("div", { className: "chips" });
    const mark = (change) => () => {
      const values = { number, locked: this.line.locked, rejected: this.line.rejected, ...change() };
      send("mark_line", () => ({ ...values, seen: this.#seen }));
    };
    this.lock = make("button", { className: "quiet", onclick: mark(() => ({ locked: !this.line.locked })) });
    this.reject = make("button", { className: "quiet", onclick: mark(() => ({ rejected: !this.line.rejected })) });
    this.element = make("li", { className: "card line" }, this.about, this.text, this.fault,
      make("div", { className: "bar actions" }, make("span", { className: "muted number" }, String(number + 1)), this.marks, this.lock, this.reject));

    let sent = null;
    this.save = () => {
      const text = this.text.innerText.toWellFormed();
      if (!this.isEdited || text === sent) return;
      sent = text;
      send("edit_line", () => ({ number, seen: this.#seen, text }), (savedAs) => {
        if (sent === text) sent = null;
        if (savedAs === undefined) return;
        [this.#seen, this.isEdited] = [text.trim(), text !== this.text.innerText.toWellFormed()];
        this.#awaited = savedAs === number ? this.#seen : null;
      });
    };
    let timer = null;
    this.text.oninput = () => {
      [this.isEdited, this.#drawn] = [true, ""];
      timer ??= setTimeout(() => ((timer = null), this.save()), SAVE_PAUSE);
    };
    this.text.onblur = () => (this.isEdited ? this.save() : this.show(this.line, this.rules));
    this.text.onkeydown = (event) => event.key !== "Enter" || event.shiftKey || (this.text.blur(), event.ctrlKey || event.metaKey);
  }

  show(line, rules) {
    Object.assign(this, { line, rules });
    setText(this.about, line.about);
    setText(this.fault, told(line.fault ?? ""));
    setText(this.lock, line.locked ? t("Unlock") : t("Lock"));
    setText(this.reject, line.rejected ? t("Restore") : t("Reject"));
    this.element.classList.toggle("locked", line.locked);
    if (line.text === this.#awaited) this.#awaited = null;
    const drawing = JSON.stringify([line, rules]);
    if (drawing === this.#drawn) return;
    this.marks.replaceChildren(...rules.filter(({ name }) => name in line.met).map((rule) => verdict(rule, line.met[rule.name])));
    if (this.isEdited || this.#awaited !== null || document.activeElement === this.text) return;
    [this.#drawn, this.#seen] = [drawing, line.text];
    this.text.replaceChildren(...highlighted(line, rules));
  }
}

export class LineList {
  #views = new Map();
  #sending = Promise.resolve();

  /** `change(name, values, onSaved)` calls the Python function of that name, and passes on the line's number. */
  constructor(element, change, problem) {
    this.element = element;
    // One at a time, so that a later edit is never overtaken by an earlier one.
    this.send = (name, values, onDone = () => {}) => {
      this.#sending = this.#sending.then(() => reporting(problem, () => change(name, values(), onDone).finally(() => onDone())));
    };
    addEventListener("beforeunload", (event) => this.#isEdited() && event.preventDefault());
  }

  /** Resolves once every edit is saved. */
  async settled() {
    for (const view of this.#views.values()) view.save();
    await this.#sending;
    if (this.#isEdited()) throw new Error(t("An edited line of the batch is not saved yet."));
  }

  #isEdited() {
    return [...this.#views.values()].some((view) => view.isEdited);
  }

  clear() {
    this.#views.clear();
    this.element.replaceChildren();
  }

  show(lines, rules) {
    const numbers = new Set(lines.map(({ number }) => number));
    for (const [number, view] of this.#views) {
      view.save();
      if (numbers.has(number) || view.isEdited) continue;
      this.#views.delete(number);
      view.element.remove();
    }
    let previous = null;
    for (const line of lines) {
      if (!this.#views.has(line.number)) {
        this.#views.set(line.number, new LineView(line.number, this.send));
        this.element.insertBefore(this.#views.get(line.number).element, previous ? previous.nextSibling : this.element.firstChild);
      }
      this.#views.get(line.number).show(line, rules);
      previous = this.#views.get(line.number).element;
    }
  }
}
