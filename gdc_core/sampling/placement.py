"""Places wanted words in hindsight.

Forcing a word while decoding ruins the sentence. But each step of a rollout already gives the chance that
the word comes next. So scouts write without the word, every (scout, position, spelling) is a slot weighted
by that chance, and branches carry on from slots drawn by weight. This is importance sampling of `a`, split
by where a wanted word is first finished. A branch that still lacks words is a scout for the next wave.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdc_core.sampling.endings import at_full_stop
from gdc_core.sampling.guide import UNLIKELY, ProseGuide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.sampling.spellings import Spelling, Spellings, Starts
from gdc_core.target.weights import Floats, log_sum, thin
from gdc_models.tokens import Tokens, Vector

# Slots of each scout whose spellings are scored in full: a first token says little about a phrase.
PROBES = 4
# Slots are drawn by their chance to this further power. A few scouts seldom hold a slot as good as those that
# carry most of the target's mass, so the best of them deserve more than their weight.
SHARPNESS = 1.0


@dataclass(frozen=True)
class Slots:
    """Where one want could have begun, at one step of a scout."""

    prefix: Row
    want: Spellings
    starts: Starts
    chances: Floats  # of each spelling's first token


@dataclass(frozen=True)
class Slot:
    prefix: Row
    want: Spellings
    spelling: Spelling
    first_chance: float
    log_appeal: float
    log_drawn: float

    @property
    def inner_paths(self) -> list[Tokens]:
        tokens = self.spelling.tokens
        return [self.prefix.tokens + tokens[:length] for length in range(1, len(tokens))]


class HindsightGuide(ProseGuide):
    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        self._slots: dict[Row, list[Slots]] = defaultdict(list)
        # How likely each want is by itself. Dividing by it stops the rarest word from always coming last.
        self._log_rarity: dict[Spellings, float] = {}

    def steer(self, row: Row, probabilities: Vector) -> Vector:
        weights = super().steer(row, probabilities)
        history = self.reference.history(row.tokens)
        for want in row.pending:
            starts = want.starts(history)
            chances = probabilities[starts.first_tokens].astype(np.float64)
            self._slots[row].append(Slots(replace(row), want, starts, chances))
            # Slots account for every text that finishes the word here, so scouts must not.
            weights[starts.whole] = 0
            weights[want.underway(history)[0]] = 0
        return weights

    def wrote(self, row: Row) -> None:
        super().wrote(row)
        if row.pending and len(row.tokens) >= self.reference.length.last_slot:
            row.done = True

    def branch(self, scouts: Sequence[Row], count: int, rng: np.random.Generator) -> list[Row]:
        """Up to `count` rows with one more word placed, each from a different scout, best draw first."""
        steps = [found for scout in scouts if (found := self._slots.pop(scout, None))]
        self._measure_rarity([slots for found in steps for slots in found])
        shortlists = [self._shortlist(found, rng) for found in steps]
        paths = list(dict.fromkeys(path for slots in shortlists for slot in slots for path in slot.inner_paths))
        inner = dict(zip(paths, self.reference.next_probabilities(paths), strict=True)) if paths else {}
        finalists = []
        for shortlist in shortlists:
            written = [
                (row, slot.log_appeal + SHARPNESS * (row.log_a - slot.prefix.log_a))
                for slot in shortlist
                if (row := self._write(slot, inner, rng))
            ]
            finalists += _keep(written, 1, rng)
        return [row for row, _ in _keep(finalists, count, rng)]

    def _measure_rarity(self, steps: list[Slots]) -> None:
        masses: dict[Spellings, list[float]] = defaultdict(list)
        for slots in steps:
            if slots.want not in self._log_rarity and (chance := float(slots.chances @ slots.starts.guesses)):
                masses[slots.want].append(slots.prefix.log_weight + math.log(chance))
        self._log_rarity |= {want: log_sum(logs) for want, logs in masses.items()}

    def _log_appeal(self, slots: Slots) -> float:
        """How much more a slot deserves to be drawn than its weight says. Weights undo it afterwards."""
        row, length = slots.prefix, self.reference.length
        appeal = sum(self._log_rarity.get(want, 0.0) for want in row.pending if want is not slots.want)
        appeal -= SHARPNESS * self._log_rarity.get(slots.want, 0.0)
        if length.unit == "sentence" and at_full_stop(row.text) and length.may_end(row.text):
            appeal += 4 * math.log(UNLIKELY)  # The word would open the next sentence, which is cut off.
        # Each word still to come needs room, and under a limit so does the end of the sentence.
        appeal += (len(row.pending) - 1) * math.log(1 - len(row.tokens) / (length.max_tokens + 1))
        return appeal + len(row.pending) * math.log(max(1 - length.used(row.text), UNLIKELY))

    def _shortlist(self, steps: list[Slots], rng: np.random.Generator) -> list[Slot]:
        appeals = [self._log_appeal(slots) for slots in steps]
        with np.errstate(divide="ignore"):
            log_priorities = [
                (1 + SHARPNESS) * np.log(slots.chances * slots.starts.guesses) + slots.prefix.log_weight + appeal
                for slots, appeal in zip(steps, appeals, strict=True)
            ]
        offsets = np.cumsum([0, *map(len, log_priorities)])
        shortlist = []
        for index, log_drawn in thin(np.concatenate(log_priorities), PROBES, rng):
            step = int(offsets.searchsorted(index, side="right")) - 1
            slots, within = steps[step], index - offsets[step]
            spelling, chance = slots.starts.spellings[within], float(slots.chances[within])
            shortlist.append(Slot(slots.prefix, slots.want, spelling, chance, appeals[step], log_drawn))
        return shortlist

    def _write(self, slot: Slot, inner: dict[Tokens, Vector], rng: np.random.Generator) -> Row | None:
        """The slot's branch, unless another slot accounts for the same tokens."""
        row = replace(slot.prefix, rng=rng.spawn(1)[0], log_q=slot.prefix.log_q + slot.log_drawn)
        for written, token in enumerate(slot.spelling.tokens, 1):
            if row.done:
                return None
            pending = row.pending
            self.reference.append(row, token, float(inner[row.tokens][token]) if written > 1 else slot.first_chance)
            # Where spellings overlap, the one that begins first owns the text; then the want listed first.
            history = self.reference.history(row.tokens)
            lengths = {want: len(found.tokens) for want in pending if (found := want.just_finished(history))}
            if max(lengths.values(), default=0) > written:
                return None
        if next((want for want in lengths if lengths[want] == written), None) is not slot.want:
            return None
        self.wrote(row)
        return row


def _keep(rows: list[tuple[Row, float]], count: int, rng: np.random.Generator) -> list[tuple[Row, float]]:
    """Thins (row, log appeal) pairs, and charges the survivors' proposals for it."""
    drawn = thin(np.array([row.log_weight + appeal for row, appeal in rows], dtype=np.float64), count, rng)
    for index, log_drawn in drawn:
        rows[index][0].log_q += log_drawn
    return [rows[index] for index, _ in drawn]
