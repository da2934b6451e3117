"""Learning in rounds. After each, the policy is kept only if fresh batches find it nearer to the target."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import mean

import numpy as np

from gdc_core.training.contexts import Places
from gdc_core.training.ledger import Ledger
from gdc_core.training.objective import Draw
from gdc_core.training.plan import LEAST_GAIN, Budget, learning_rate
from gdc_core.training.record import StepPoint
from gdc_core.training.trainer import Trainer
from gdc_models.room import CPU_ROWS

# Below this, in nats, two policies differ only by rounding.
SAME = 1e-3
# The last batches of a round judge the policy before it learns from them.
JUDGED_BATCHES = 2


class Rounds:
    def __init__(
        self, trainer: Trainer, places: Places, ledger: Ledger, rng: np.random.Generator, on_change: Callable[[], None]
    ) -> None:
        """`on_change` is called whenever the kept policy has changed."""
        self._trainer, self._places, self._ledger, self._rng, self._on_change = trainer, places, ledger, rng, on_change
        self._run, self._objective, self._team = ledger.run, trainer.objective, trainer.objective.shop.team
        self._batch_size = self._team.agreed(max(CPU_ROWS, trainer.objective.shop.room.rows) * self._team.size)
        self._batch_seconds = 0.0

    def take(self, budget: Budget) -> Iterator[None]:
        """Yields between rounds, until the policy stops improving or `budget` is spent."""
        run, effort, is_adaptive = self._run, self._ledger.effort, self._objective.is_adaptive
        # The first rounds are short, so that there is soon something to keep.
        batches = min(len(run.steps) + 2, effort.batches)
        while not run.settled:
            is_full = batches == effort.batches
            judged = (JUDGED_BATCHES if is_full else 1) if is_adaptive else 0
            for _ in range(batches - judged):
                if not self._has_room(budget, judged):
                    is_full = False
                    break
                began = self._ledger.seconds
                self._learn(self._draw(budget), budget)
                self._batch_seconds = self._ledger.seconds - began
            held_out, gain = self._judge(judged, budget)
            if is_full and self._objective.is_guided and gain < LEAST_GAIN:
                run.stalls += 1
                run.settled = run.stalls >= effort.stalls
            if run.settled or not self._has_room(budget, 1):
                return
            yield
            for batch in held_out:
                self._learn(batch, budget)
            batches = min(2 * batches, effort.batches)

    def _has_room(self, budget: Budget, to_judge: int) -> bool:
        """For a batch, and for those that would have to judge what is learned from it."""
        more = to_judge if self._objective.is_adaptive else 0
        has_time = self._ledger.seconds + (1 + more) * self._batch_seconds < budget.seconds
        return self._team.agreed(has_time and self._run.samples + more * self._batch_size < budget.samples)

    def _judge(self, batches: int, budget: Budget) -> tuple[list[Draw], float]:
        run, held_out, gains = self._run, list[Draw](), []
        while len(held_out) < batches and run.samples < budget.samples and (not held_out or self._has_room(budget, 0)):
            # Tempered weights favour whichever of the two proposed the batch, so they take turns.
            held_out.append(self._draw(budget, by_policy=self._objective.is_guided and len(held_out) % 2 == 0))
            verdict = self._trainer.judge(held_out[-1])
            gains.append(verdict.gain)
            run.steps[-1] = replace(run.steps[-1], kl_to_target=verdict.kl_to_target)
        gain = mean(gains or [0.0])
        if gain > SAME:
            self._promote()
        return held_out, gain

    def _draw(self, budget: Budget, by_policy: bool = False) -> Draw:
        run = self._run
        size = int(min(self._batch_size, budget.samples - run.samples))
        batch = self._trainer.draw(self._places.to_learn_at(self._rng), size, self._rng, by_policy)
        run.samples += batch.size
        fit, seconds = batch.fit, self._ledger.seconds
        run.steps.append(StepPoint(run.samples, seconds, fit.status, fit.lambdas, fit.effective_size, None, False))
        self._ledger.report()
        return batch

    def _learn(self, batch: Draw, budget: Budget) -> None:
        # With a limit on samples the rate ignores the clock, so that a seed gives the same run again.
        used = budget.used(0 if budget.max_samples else self._ledger.seconds, self._run.samples)
        self._trainer.learn(batch, learning_rate(self._team.agreed(used), self._run.stalls))
        if not self._objective.is_adaptive:
            self._promote()

    def _promote(self) -> None:
        self._trainer.promote()
        self._run.steps[-1] = replace(self._run.steps[-1], proposal_replaced=True)
        self._on_change()
