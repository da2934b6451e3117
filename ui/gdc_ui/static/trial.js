// The box that tries a sentence against the rules.

import { callModel } from "./call.js";
import { colours, currentRules, on } from "./desk.js";
import { make, reporting } from "./dom.js";
import { highlighted, numbered, verdict } from "./marks.js";
import { debounce, oneAtATime } from "./timing.js";

export function startTrial(parts, server) {
  const judge = oneAtATime(() => reporting(parts.trialProblem, async () => {
    const [text, tints] = [parts.tried.value.toWellFormed(), colours()];
    let items = [];
    try {
      if (!text.trim()) return;
      const trial = await callModel(server.try_text, { text, rules: currentRules() });
      const rules = numbered(trial.rules, tints);
      items = trial.sentences.map((sentence) => make("li", { className: "tried" },
        make("p", { className: "prose" }, ...highlighted(sentence, rules)),
        make("div", { className: "chips" }, ...rules.map((rule) => verdict(rule, sentence.met[rule.name])))));
    } finally {
      parts.verdicts.replaceChildren(...items);
    }
  }));
  parts.tried.oninput = debounce(judge, 250);
  on("rules-settled", judge);
  on("opened", judge);
}
