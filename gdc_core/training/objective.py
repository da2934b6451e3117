"""What an objective is, and what it draws."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.target.moments import Fit
from gdc_core.target.weights import Floats
from gdc_core.training.gradient import Sample
from gdc_core.training.workshop import Workshop
from gdc_models.language_model import LanguageModel


@dataclass(frozen=True)
class Draw:
    """`rows` and `samples` are this process's part. The rest describes the whole batch."""

    reference: Reference
    rows: list[Row]
    samples: list[Sample]
    fit: Fit
    # Estimates log p(x) for the rows that `fit` weighs.
    log_p: Floats

    @property
    def size(self) -> int:
        return len(self.log_p)

    def kl_to(self, log_policy: Floats) -> float | None:
        """KL(p‖pi) in nats, or None where the fit failed."""
        if self.fit.status != "converged":
            return None
        weighed = self.fit.weights > 0
        return float(self.fit.weights[weighed] @ (self.log_p[weighed] - log_policy[weighed]))


class Objective(ABC):
    """A method of training: how to draw a batch, and what each sample weighs in the gradient."""

    # Whether it samples from the best policy so far and keeps that one, as KL-adaptive DPG does, or the latest.
    is_adaptive: ClassVar[bool] = True
    # Whether it gets what the paper lacks: levers, calibration, and a stop when it no longer improves.
    is_guided: ClassVar[bool] = False

    def __init__(self, shop: Workshop) -> None:
        self.shop = shop

    @abstractmethod
    def draw(self, reference: Reference, proposal: LanguageModel, size: int, rng: np.random.Generator) -> Draw: ...


def log_target(fit: Fit, log_q: Floats) -> Floats:
    """A fitted weight is p / q, where q is scaled by the rows drawn from it. That gives p without computing Z apart."""
    with np.errstate(divide="ignore"):
        log_p: Floats = np.log(fit.weights) + log_q
    return log_p
