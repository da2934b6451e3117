"""How long a run goes on, and how fast it learns."""

import math
from dataclasses import dataclass

from gdc_models.errors import GdcError

PEAK_RATE = 1.5e-3
LEAST_RATE = 0.05 * PEAK_RATE
# A policy that has stopped improving is mostly jittering, and a lower rate lets it settle.
RATE_AFTER_STALL = 0.6
# In nats of KL(p‖pi).
LEAST_GAIN = 0.02
MOST_FOR_CALIBRATION = 0.35


@dataclass(frozen=True)
class Effort:
    # A round is this many batches.
    batches: int
    # Training ends after this many rounds without a gain.
    stalls: int
    # Unguided samples for setting the levers: if there is a ratio to hit, and if not.
    for_ratios: int
    for_others: int


EFFORTS = {"quick": Effort(4, 3, 192, 96), "thorough": Effort(8, 4, 576, 192)}


@dataclass(frozen=True)
class Budget:
    max_seconds: float | None
    max_samples: int | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise GdcError(f"`{name}` is {value!r}; it must be a number above 0.")

    @property
    def is_limited(self) -> bool:
        return bool(self.max_seconds or self.max_samples)

    @property
    def seconds(self) -> float:
        return self.max_seconds or math.inf

    @property
    def samples(self) -> float:
        return math.ceil(self.max_samples) if self.max_samples else math.inf

    def used(self, seconds: float, samples: int) -> float:
        return min(1.0, max(seconds / self.seconds, samples / self.samples))

    def less(self, seconds: float, samples: int) -> "Budget":
        """What is left for learning, once the end of the run has been provided for."""
        return Budget(
            self.max_seconds and max(self.seconds - seconds, self.seconds * (1 - MOST_FOR_CALIBRATION)),
            self.max_samples and math.ceil(max(self.samples - samples, self.samples * (1 - MOST_FOR_CALIBRATION))),
        )


def learning_rate(used: float, stalls: int) -> float:
    return max(LEAST_RATE, PEAK_RATE * min(1 - used, RATE_AFTER_STALL**stalls))
