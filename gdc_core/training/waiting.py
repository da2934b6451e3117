"""When to write a wanted word: now, or at a better place later. It is a problem of optimal stopping.

If each step's probability h of the word is drawn from those seen before, the policy nearest to the base model
values k more steps at V(k), where log V(k) = E log(h + (1 − h) V(k − 1)).
"""

import math
from collections.abc import Sequence

import numpy as np

TINY = 1e-20
# V(0), as a part of a typical h. It is above zero so that a word is never forced where it cannot stand.
LAST_CHANCE = 1e-3
# A row in which the word has been likely will stay so: this much of its lead counts, once it has these many steps.
PERSISTENCE = 0.7
PRIOR_STEPS = 6
# Logits of haste, at the start and at the deadline. A policy cannot learn a sharp last-moment rise, but can a slope.
FIRST_HASTE, LAST_HASTE = -1.0, 5.0


class Waiting:
    def __init__(self, hazards: Sequence[float], deadline: int) -> None:
        seen = np.array(hazards)
        self._deadline = max(1, deadline)
        self._typical = float(np.log(seen).mean())
        self._log_chances = [self._typical + math.log(LAST_CHANCE)]
        for _ in range(deadline):
            self._log_chances.append(float(np.log(seen + (1 - seen) * math.exp(self._log_chances[-1])).mean()))

    def chance_later(self, own_hazards: Sequence[float], steps_left: int) -> float:
        steps, left = len(own_hazards), max(0, steps_left)
        lead = (sum(map(math.log, own_hazards)) - steps * self._typical) / (steps + PRIOR_STEPS)
        haste = LAST_HASTE + (FIRST_HASTE - LAST_HASTE) * left / self._deadline
        log_chance = self._log_chances[left] + PERSISTENCE * lead - haste
        return max(TINY, math.exp(min(0, log_chance)))
