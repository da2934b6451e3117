"""A guide turns a model's next-token distribution into a proposal `q` that leans towards a row's aim.

It makes unhelpful tokens unlikely and never impossible: " art" is banned, but " art" + "ist" is not.
So q covers the target, and weighted samples converge on it exactly.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gdc_core.rules.rule import Passage
from gdc_core.rules.script import LETTER, WORD
from gdc_core.sampling.endings import at_full_stop, finished_words
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.tokens import Tokens, Vector

UNLIKELY = 1e-3
# A full stop grows likelier over the last part of a length limit, up to this many logits. More would cut phrases.
CLOSING_PUSH = 4.0
CLOSING_FROM = 0.6
# One echo sinks a whole paragraph, so a word that has followed the same few tokens before is this much less likely.
ECHO_TOKENS = 3
ECHO_FACTOR = 0.05


def _followers(tokens: Tokens) -> dict[Tokens, list[int]]:
    followers = defaultdict(list)
    for at in range(ECHO_TOKENS, len(tokens)):
        followers[tokens[at - ECHO_TOKENS : at]].append(tokens[at])
    return followers


class Guide:
    """Avoids words, applies nudges and keeps placed words whole. Subclasses decide how to place them."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self._carries_word_on = self.factors(rf"^{LETTER}")

    def begin(self, checkpoint: Checkpoint = never_stop) -> None:
        """Reads the prompt, and forgets earlier rows."""
        self.reference.model.decoder.read(self.reference.prompt.tokens, checkpoint)

    def proposals(self, rows: Sequence[Row], table: Vector) -> list[Vector]:
        """Each row's next-token weights, not normalised. `table` holds a's probabilities."""
        return [self.steer(row, probabilities) for row, probabilities in zip(rows, table, strict=True)]

    def wrote(self, row: Row) -> None:
        """Called after each token. Gives up on a row that has already missed its aim."""
        if row.aim and row.aim.avoided_words and not row.done:
            passage = Passage(finished_words(row.text), self.reference.prompt.before)
            row.done = any(words.read(passage).holds for words in row.aim.avoided_words)

    def steer(self, row: Row, probabilities: Vector) -> Vector:
        weights = probabilities.copy()
        if row.aim is None:
            return weights
        history = self.reference.history(row.tokens)
        for spellings in row.aim.avoids:
            weights[spellings.starts(history).whole] *= UNLIKELY
            weights[spellings.underway(history)[0]] *= UNLIKELY
        if row.needs_boundary:
            weights *= self._carries_word_on
        for nudge, total in zip(row.aim.nudges, row.nudged, strict=True):
            if total < nudge.enough:
                weights *= nudge.factors
                # Nudged again, a word would repeat: "the best of the best".
                written = list(row.tokens)
                weights[written] /= nudge.factors[written].clip(min=1) ** 1.5
        return weights

    def factors(self, pattern: str) -> Vector:
        """Multipliers that make the tokens matching `pattern` unlikely. End tokens spell the empty text."""
        return np.where(self.reference.model.vocabulary.matching(pattern), UNLIKELY, 1).astype(np.float32)


class ProseGuide(Guide):
    """Also steers round texts that a slate would throw away: empty or overlong ones, markup, breaks, echoes."""

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        self._opening = self.factors(r"^$" if reference.length.is_fixed else r"^$|[#<>|=`\xa0]|---|\*\*")
        self._mid_sentence = self.factors(r"^[^.!?…。！？:—]*\n")
        self._full_stops = np.flatnonzero(reference.model.vocabulary.matching(r"^[.!?。！？][\"”’'」]*$"))
        self._draft_followers = _followers(reference.prompt.tokens) if reference.is_long else {}

    def steer(self, row: Row, probabilities: Vector) -> Vector:
        weights = super().steer(row, probabilities)
        reference = self.reference
        if not WORD.search(row.text):
            weights *= self._opening
        elif not (reference.length.is_fixed or reference.prompt.by_lines or at_full_stop(row.text)):
            weights *= self._mid_sentence
        if reference.is_long:
            last = row.tokens[-ECHO_TOKENS:]
            echoes = [*self._draft_followers.get(last, ()), *_followers(row.tokens).get(last, ())]
            begins_word = reference.model.vocabulary.matching(rf"^ {LETTER}")
            weights[[token for token in echoes if begins_word[token]]] *= ECHO_FACTOR
        used = reference.length.used(row.text)
        if used > CLOSING_FROM and not row.pending and reference.length.may_end(row.text):
            weights[self._full_stops] *= math.exp(CLOSING_PUSH * (min(used, 1) - CLOSING_FROM) / (1 - CLOSING_FROM))
        return weights
