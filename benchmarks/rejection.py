"""Base rates of the paper's single words, and a check of KL(p‖pi) against exact samples of p got by rejection."""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gdc_core.rules.parsing import parse_rules
from gdc_core.sampling.aims import Aim
from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.sampling.spellings import Spellings
from gdc_core.training.workshop import Workshop
from gdc_models.adapters import AdaptedModel
from gdc_models.language_model import LanguageModel
from gdc_models.room import Room
from gdc_models.tokens import Vector
from harness import print_table, words
from judging import holds, log_probabilities, place
from paper import MODEL, TOKENS


class Chances(Guide):
    """Steers nothing. Summed up to a word's first use, its probabilities estimate its rate far better than a count."""

    def __init__(self, reference: Reference, wants: Sequence[Spellings]) -> None:
        super().__init__(reference)
        self.wants, self.used = wants, set()
        self.sums: dict[Row, np.ndarray] = defaultdict(lambda: np.zeros(len(wants)))

    def proposals(self, rows: Sequence[Row], table: Vector) -> list[Vector]:
        for row, probabilities in zip(rows, table, strict=True):
            history = self.reference.history(row.tokens)
            for index, want in enumerate(self.wants):
                if want.just_finished(history):
                    self.used.add((row, index))
                if (row, index) not in self.used:
                    self.sums[row][index] += probabilities[want.starts(history).whole].sum()
        return list(table)


def with_error(values: np.ndarray) -> tuple[float, float]:
    return values.mean(), values.std() / math.sqrt(len(values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder that paper.py wrote")
    parser.add_argument("--words", nargs="+", default=["amazing", "restaurant", "China"], help="the last is checked")
    parser.add_argument("--samples", type=int, default=3000)
    options = parser.parse_args()
    base, rules = LanguageModel.load(MODEL), parse_rules([words(word, forms=False) for word in options.words])
    reference = place(base, "", TOKENS)
    wants = [Aim(base.vocabulary, [rule], (True,)).wants[0] for rule in rules]
    blank = Row.start(None, np.random.default_rng(3), options.samples)
    rows, guide = Workshop(rules, [], Room()).write(blank, lambda: Chances(reference, wants))
    met = [holds(rule, reference, [row.text for row in rows]) for rule in rules]
    rates = [with_error(each) for each in np.array([guide.sums[row] for row in rows]).T]
    print_table(
        ["Word", f"Count in {options.samples}", "Base rate", "−log(base rate)"],
        (
            [word, sum(each), f"{rate:.3%}", f"{-math.log(rate):.2f} ± {error / rate:.2f}"]
            for word, each, (rate, error) in zip(options.words, met, rates, strict=True)
        ),
    )

    word, accepted = options.words[-1], [row for row, is_met in zip(rows, met[-1], strict=True) if is_met]
    log_p = np.array([row.log_a for row in accepted]) - math.log(rates[-1][0])
    results, table = json.loads((options.out / f"{word}.json").read_text())["models"], []
    for name in (name for name in results if name != "base"):
        policy = AdaptedModel.open(base, options.out / word / name.replace(" ", "-"))
        kl, error = with_error(log_p - log_probabilities(replace(reference, model=policy), accepted))
        table.append([name, f"{results[name]['kl_to_target']:.2f}", f"{kl:.2f} ± {error:.2f}"])
    print()
    print_table([f"KL(p‖π) for “{word}”", "By importance sampling", f"By rejection, {len(accepted)} samples"], table)


if __name__ == "__main__":
    main()
