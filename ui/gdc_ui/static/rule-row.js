// One rule's controls. Each control's name is the field of the rule that it edits.

import { colourClass, partsOf, percent, setText } from "./dom.js";
import { t, told } from "./language.js";

export const NEW_RULES = {
  words: { kind: "words", words: "", match: "any", forms: true, share: 0.5 },
  ban: { kind: "words", words: "", match: "any", forms: true, share: 0 },
  tone: { kind: "tone", tone: "positive", share: 1 },
  topic: { kind: "topic", topic: "", words: "", share: 0.5 },
  pronouns: { kind: "pronouns", pronouns: "she", share: 0.5 },
  form: { kind: "form", form: "dialogue", share: 0.5 },
  examples: { kind: "examples", like: "", unlike: "", share: 0.5 },
  pattern: { kind: "pattern", pattern: "", share: 0 },
  classifier: { kind: "classifier", model: "", label: "", threshold: "0.5", share: 1 },
};

const shareText = (share) => `${{ 0: t("Never"), 1: t("Always") }[share] ?? percent(share)} · μ ${share.toFixed(2)}`;

/** A rules file gives lists, which stay lists until they are edited. */
const fieldValue = (name, value) => (Array.isArray(value) ? value.join(name === "words" ? ", " : "\n") : value ?? "");

export class RuleRow {
  constructor(template, rule, onInput) {
    this.element = template.cloneNode(true);
    this.element.classList.add(colourClass(rule.colour));
    for (const part of this.element.querySelectorAll("[data-kind]")) {
      if (!part.dataset.kind.split(" ").includes(rule.kind)) part.remove();
    }
    this.parts = partsOf(this.element);
    this.fields = Object.fromEntries([...this.element.querySelectorAll("[name]")].map((field) => [field.name, field]));
    for (const [name, field] of Object.entries(this.fields)) {
      field[field.type === "checkbox" ? "checked" : "value"] = fieldValue(name, rule[name]);
    }
    this.fields.name.hidden = !rule.name;
    this.parts.naming.onclick = () => {
      this.fields.name.hidden = false;
      this.fields.name.focus();
    };
    this.parts.share.value = 100 * rule.share;
    setText(this.parts.shareText, shareText(rule.share));

    this.element.oninput = ({ target }) => {
      if (target.name) {
        rule[target.name] = target.type === "checkbox" ? target.checked : target.value.toWellFormed();
        this.showInsight(null);
      } else {
        rule.share = target.value / 100;
        setText(this.parts.shareText, shareText(rule.share));
      }
      onInput();
    };
  }

  focus() {
    this.element.querySelector("[data-first]").focus();
  }

  showPlace(number, entries) {
    setText(this.parts.number, String(number || ""));
    if (this.parts.count) setText(this.parts.count, entries > 1 ? t("{entries} entries", { entries }) : "");
  }

  showInsight(insight) {
    setText(this.parts.insight, insight?.notes.map(told).join(" ") ?? "");
    setText(this.parts.warning, insight?.warnings.map(told).join(" ") ?? "");
  }

  /** Edits a field as the writer would. */
  type(name, value) {
    this.fields[name].value = value;
    this.fields[name].dispatchEvent(new Event("input", { bubbles: true }));
  }
}
