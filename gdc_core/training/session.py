"""A whole run: measures, learns, sets the levers, and saves the best adapter."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gdc_core.sampling.reference import Reference
from gdc_core.training.calibration import Calibration
from gdc_core.training.contexts import Places
from gdc_core.training.directions import install_levers
from gdc_core.training.folder import read_calibration, save_run
from gdc_core.training.ledger import Ledger
from gdc_core.training.measuring import SAMPLES_A_PLACE, measure
from gdc_core.training.record import Run
from gdc_core.training.rounds import Rounds
from gdc_core.training.trainer import METHODS, Trainer
from gdc_core.training.workshop import Workshop
from gdc_models.adapters import AdaptedModel
from gdc_models.errors import GdcError, Stopped

# Places in the draft that are measured: along the way, and at the start and end of a run that has the time.
PLACES, VERDICT_PLACES = 2, 4
ROOMY_SECONDS = 400
# The levers are adjusted after each group of samples.
CALIBRATION_ROWS, CALIBRATION_GROUP = 16, 96


class Session:
    def __init__(self, ledger: Ledger, places: Places, shop: Workshop, new_adapter: Callable[[], AdaptedModel]) -> None:
        self._ledger, self._places, self._shop = ledger, places, shop
        self._run = run = ledger.run
        self._rng, self._measuring_rng = np.random.default_rng([run.seed, run.samples]).spawn(2)
        objective = METHODS[run.method](shop)
        if not (objective.is_guided or ledger.budget.is_limited):
            raise GdcError(f"The method {run.method} never stops by itself: give `max_seconds` or `max_samples`.")
        policy, proposal = new_adapter(), new_adapter()
        levers, _ = (install_levers(each, shop.rules if objective.is_guided else ()) for each in (proposal, policy))
        self._trainer = Trainer(policy, proposal, objective)
        self._calibration = Calibration(proposal, levers, shop)
        has_ratio = any(shop.rules[lever.rule].is_ratio for lever in levers)
        self._calibration_size = (ledger.effort.for_ratios if has_ratio else ledger.effort.for_others) if levers else 0
        self._verdict_places = VERDICT_PLACES if ledger.budget.seconds >= ROOMY_SECONDS else PLACES
        self._seconds_a_free_sample = 0.0
        self._is_measured = False

    def train(self, origin: Path | None) -> Run:
        """`origin` is the folder that the adapter came from. A run that is stopped still saves what it has."""
        run = self._run
        run.stopped = False
        try:
            self._measure(self._verdict_places)
            if origin:
                self._reuse_samples(origin)
            self._learn()
            self._calibrate()
            self._measure(self._verdict_places)
            run.progress = 1.0
        except (Stopped, KeyboardInterrupt):
            run.stopped = True
        self._save()
        return run

    def _reuse_samples(self, origin: Path) -> None:
        self._calibration.reuse(read_calibration(origin))
        if len(self._calibration) and not self._run.samples:
            self._calibration.adjust()
            self._trainer.policy.copy_from(self._trainer.proposal)
            self._run.reused_samples = len(self._calibration)
            self._measure(PLACES)
            self._save()

    def _learn(self) -> None:
        budget, size = self._ledger.budget, self._calibration_size
        # Learning outdates the samples in hand. If it would not leave enough to replace them, they are worth more.
        if len(self._calibration) and budget.samples - self._run.samples < 2 * size:
            return
        rounds = Rounds(self._trainer, self._places, self._ledger, self._rng, self._policy_changed)
        closing_seconds = (size + self._verdict_places * SAMPLES_A_PLACE) * self._seconds_a_free_sample
        for _ in rounds.take(budget.less(closing_seconds, size)):
            self._save()
            if not self._is_measured:
                self._measure(PLACES)

    def _policy_changed(self) -> None:
        self._calibration.forget()
        self._is_measured = False

    def _calibrate(self) -> None:
        run, budget, wanted = self._run, self._ledger.budget, self._calibration_size
        while run.learned:
            affordable = (budget.seconds - self._ledger.seconds) / self._seconds_a_free_sample
            affordable -= self._verdict_places * SAMPLES_A_PLACE
            size = self._shop.team.agreed(int(min(CALIBRATION_GROUP, wanted, budget.samples - run.samples, affordable)))
            if size < CALIBRATION_ROWS:
                return
            # Shares differ from place to place, so many places tell more than many rows. A short draft has few.
            places = Counter[Reference]()
            for rows in np.array_split(range(size), size // CALIBRATION_ROWS):
                places[self._places.anywhere(self._rng)] += len(rows)
            self._calibration.sample(places, self._rng)
            self._calibration.adjust()
            run.samples += size
            run.calibrating_samples += size
            wanted -= size
            self._ledger.report()

    def _measure(self, count: int) -> None:
        began, rng = self._ledger.seconds, self._measuring_rng
        places = [self._places.at_end(), *(self._places.anywhere(rng) for _ in range(count - 1))]
        found = measure(self._trainer.proposal, places, self._shop, rng)
        self._run.measurements.append(replace(found, samples=self._run.samples, seconds=self._ledger.seconds))
        self._seconds_a_free_sample = max(self._ledger.seconds - began, 1e-6) / found.size
        self._is_measured = True
        self._ledger.report()

    def _save(self) -> None:
        self._run.seconds = self._ledger.seconds
        if self._shop.team.leads:
            save_run(self._run, self._trainer.proposal, self._calibration.to_json())
