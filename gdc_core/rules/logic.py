"""Which rules can hold together, judged from their definitions alone."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from gdc_core.rules.pronouns import PRONOUNS, Pronouns
from gdc_core.rules.rule import Cell, Feature, Passage, Rule, quote_names
from gdc_core.rules.tone import LEVELS, Tone
from gdc_core.rules.words import Words
from gdc_models.errors import GdcError


def possible_cells(rules: Sequence[Rule]) -> list[Cell]:
    """The cells that a text could be in. Raises `GdcError` if no mix of them gives the shares."""
    cells = _cells(rules)
    if _can_mix(rules, cells):
        return cells
    culprits = list(rules)
    for rule in rules:
        others = [other for other in culprits if other is not rule]
        if not _can_mix(others, _cells(others)):
            culprits = others
    shares = ", ".join(f"{rule.share:.0%}" for rule in culprits)
    raise GdcError(f"The rules {quote_names(culprits)} contradict each other: no texts can give shares of {shares}.")


def usable_words(need: Words, avoided: Sequence[Feature]) -> tuple[str, ...]:
    """The entries of an any-of list that can be written without meeting an avoided rule."""
    return tuple(word for word in need.words if _avoids(_example(word), avoided))


def _cells(rules: Sequence[Rule]) -> list[Cell]:
    options = [[holds for holds in (False, True) if rule.allows(holds)] for rule in rules]
    return [cell for cell in product(*options) if _is_possible(rules, cell)]


def _is_possible(rules: Sequence[Rule], cell: Cell) -> bool:
    wanted = [rule.feature for rule, holds in zip(rules, cell, strict=True) if holds]
    avoided = [rule.feature for rule, holds in zip(rules, cell, strict=True) if not holds]
    levels: set[int | None] = {-2, -1, 0, 1, 2, None}
    for feature in avoided:
        if feature in wanted:
            return False
        if isinstance(feature, Tone):
            levels -= LEVELS[feature.tone]
    if sum(isinstance(feature, Pronouns) for feature in set(wanted)) > 1:
        return False
    needs: list[Words] = []
    for feature in wanted:
        if isinstance(feature, Tone):
            levels &= LEVELS[feature.tone]
        elif isinstance(feature, Words):
            needs += feature.needs
        elif isinstance(feature, Pronouns):
            needs.append(Words(PRONOUNS[feature.pronouns], forms=False))
    # Words with no alternative are all in the text together, which may complete an avoided all-of rule.
    certain = " | ".join(_example(need.words[0]) for need in needs if len(need.words) == 1)
    return bool(levels) and all(
        any(_avoids(f"{certain} | {_example(word)}", avoided) for word in need.words) for need in needs
    )


def _example(entry: str) -> str:
    """A text that meets the entry. A stem gets an ending that only another stem can match."""
    return entry.replace("*", "qq")


def _avoids(text: str, avoided: Sequence[Feature]) -> bool:
    return not any(feature.read(Passage(text)).holds for feature in avoided if isinstance(feature, Words))


def _can_mix(rules: Sequence[Rule], cells: list[Cell]) -> bool:
    if len(cells) in (0, 2 ** sum(rule.is_ratio for rule in rules)):
        return bool(cells)  # Where every combination can occur, so can any shares.
    from scipy.optimize import linprog  # It would slow every start.

    moments = np.array([(*cell, True) for cell in cells], dtype=float).T
    return bool(linprog(np.zeros(len(cells)), A_eq=moments, b_eq=[*(rule.share for rule in rules), 1]).success)
