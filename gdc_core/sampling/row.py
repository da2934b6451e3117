"""One continuation, under way or finished, with the exact probabilities behind it."""

from dataclasses import dataclass

import numpy as np

from gdc_core.sampling.aims import Aim
from gdc_core.sampling.spellings import Spellings
from gdc_models.tokens import Tokens


@dataclass(eq=False)
class Row:
    # None for a free sample.
    aim: Aim | None
    # Each row has its own stream, so what happens to one never changes another.
    rng: np.random.Generator
    tokens: Tokens = ()
    text: str = ""
    # The aim's wants that are not yet placed.
    pending: tuple[Spellings, ...] = ()
    # The last token finished a wanted word, which a further letter would spoil.
    needs_boundary: bool = False
    # For each of the aim's nudges, the sum of its logits over the tokens so far.
    nudged: tuple[float, ...] = ()
    log_a: float = 0.0
    log_q: float = 0.0
    done: bool = False
    # Done, and neither cut off nor outside the length limits.
    whole: bool = False

    @classmethod
    def start(cls, aim: Aim | None, rng: np.random.Generator, count: int) -> list["Row"]:
        pending, nudged = (aim.wants, (0.0,) * len(aim.nudges)) if aim else ((), ())
        return [cls(aim, own, pending=pending, nudged=nudged) for own in rng.spawn(count)]

    @property
    def log_weight(self) -> float:
        return self.log_a - self.log_q
