"""A whole run: spends the budget on batches and measurements, and saves the best adapter."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdc_core.rules.rule import Cell, Rule
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_core.training.contexts import draw_context
from gdc_core.training.folder import save_run
from gdc_core.training.measuring import measure
from gdc_core.training.record import Measurement, Run, StepPoint
from gdc_core.training.trainer import Trainer
from gdc_models.adapters import AdaptedModel
from gdc_models.decoder import Checkpoint
from gdc_models.errors import GdcError, Stopped
from gdc_models.language_model import LanguageModel

BATCH = 24
PEAK_RATE = 1.5e-3
FINAL_RATE = 0.1 * PEAK_RATE
# Most of a rule is decided early, and the few long rows would take half of the time.
HORIZONS = {"sentence": 36, "paragraph": 96}
MEASURED_SAMPLES = 32
BATCHES_A_MEASUREMENT = 8


@dataclass(frozen=True)
class Budget:
    max_seconds: float | None
    max_samples: int | None

    def __post_init__(self) -> None:
        if self.max_seconds is None and self.max_samples is None:
            raise GdcError("Training needs a limit: give `max_seconds` or `max_samples`.")
        for name, value in vars(self).items():
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise GdcError(f"`{name}` is {value!r}; it must be a number above 0.")

    def used(self, seconds: float, samples: int) -> float:
        return min(1.0, max(seconds / (self.max_seconds or math.inf), samples / (self.max_samples or math.inf)))


@dataclass
class Session:
    run: Run
    base: LanguageModel
    new_adapter: Callable[[], AdaptedModel]
    draft: str
    rules: Sequence[Rule]
    cells: Sequence[Cell]
    length: Length
    budget: Budget
    on_progress: Callable[[Run], None]
    checkpoint: Checkpoint

    def __post_init__(self) -> None:
        self._started = time.monotonic()
        self._rng, self._measuring_rng = np.random.default_rng(self.run.seed).spawn(2)
        self._trainer = Trainer(
            self.new_adapter(), self.new_adapter(), self.rules, self.cells, self._rng, self.checkpoint
        )
        self._batch_seconds = self._measuring_seconds = 0.0

    def train(self) -> Run:
        """A run that is stopped or interrupted still saves what it has learned."""
        try:
            self._measure()
            while not self._take_batch():
                if len(self.run.steps) % BATCHES_A_MEASUREMENT == 0:
                    self._measure()
            self._measure()
            self.run.progress = 1.0
        except (Stopped, KeyboardInterrupt):
            self.run.stopped = True
        self.run.seconds = self._seconds
        save_run(self.run, self._trainer.proposal)
        return self.run

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def _reference(self, text: str, length: Length) -> Reference:
        return Reference(self.base, build_prompt(self.base, text, length.max_tokens), length)

    def _take_batch(self) -> bool:
        """Returns whether it was the last, which only judges the policy: nothing could vouch for its update."""
        run, began = self.run, self._seconds
        samples_left = (
            math.ceil(self.budget.max_samples or math.inf) - run.samples if self.budget.max_samples else BATCH
        )
        length = replace(self.length, horizon=HORIZONS.get(str(self.length.unit)))
        reference = self._reference(draw_context(self.draft, self._rng), length)
        batch = self._trainer.draw(reference, min(BATCH, samples_left))
        kl, replaced = self._trainer.adapt_proposal(batch)
        run.samples += len(batch.rows)
        fit = batch.fit
        run.steps.append(
            StepPoint(run.samples, self._seconds, fit.status, fit.lambdas, fit.effective_size, kl, replaced)
        )
        self._report()
        reserve = self._batch_seconds + self._measuring_seconds
        if self.budget.used(self._seconds + reserve, run.samples) == 1:
            return True
        # With a limit on samples the rate ignores the clock, so that a seed gives the same run again.
        used = self.budget.used(0, run.samples) if self.budget.max_samples else run.progress
        self._trainer.learn(batch, PEAK_RATE + (FINAL_RATE - PEAK_RATE) * used)
        self._batch_seconds = self._seconds - began
        return False

    def _measure(self) -> None:
        began = self._seconds
        reference = self._reference(self.draft, self.length)
        shares, drift = measure(
            self._trainer.proposal,
            reference,
            self.rules,
            MEASURED_SAMPLES,
            self._measuring_rng,
            self.checkpoint,
        )
        self.run.measurements.append(Measurement(self.run.samples, self._seconds, MEASURED_SAMPLES, shares, drift))
        self._measuring_seconds = self._seconds - began
        self._report()

    def _report(self) -> None:
        self.run.seconds = self._seconds
        self.run.progress = self.budget.used(self.run.seconds, self.run.samples)
        self.on_progress(self.run)
