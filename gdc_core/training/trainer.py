"""KL-adaptive DPG, one batch at a time. The caller owns the loop, and so can stop it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from gdc_core.rules.rule import Cell, Rule
from gdc_core.sampling.reference import Reference
from gdc_core.training.batches import Batch, BatchSampler
from gdc_core.training.gradient import add_gradient
from gdc_models.adapters import AdaptedModel
from gdc_models.decoder import Checkpoint, never_stop

# Sampling costs little more for many rows than for few, so one batch feeds several small updates.
SAMPLES_AN_UPDATE = 8
# Bounds the memory of a backward pass, and the time for which a run cannot be stopped.
TOKENS_A_PASS = 320
MAX_GRADIENT_NORM = 1.0


class Trainer:
    """`proposal` starts equal to `policy`, and always holds the best policy so far."""

    def __init__(
        self,
        policy: AdaptedModel,
        proposal: AdaptedModel,
        rules: Sequence[Rule],
        cells: Sequence[Cell],
        rng: np.random.Generator,
        checkpoint: Checkpoint = never_stop,
    ) -> None:
        self.policy, self.proposal = policy, proposal
        self._sampler = BatchSampler(proposal, rules, cells)
        self._optimizer = torch.optim.Adam(policy.parameters, betas=(0.8, 0.99), foreach=True)
        self._rng, self._checkpoint = rng, checkpoint

    def draw(self, reference: Reference, size: int) -> Batch:
        return self._sampler.draw(reference, size, self._rng, self._checkpoint)

    def adapt_proposal(self, batch: Batch) -> tuple[float | None, bool]:
        """Makes the policy the proposal if it is nearer to p on this batch, which it has not yet seen.

        Returns the estimate of KL(p‖pi), and whether the proposal was replaced.
        """
        paths = [row.tokens for row in batch.rows]
        log_policy, log_proposal = (
            replace(batch.reference, model=model).log_probabilities(paths, self._checkpoint)
            for model in (self.policy, self.proposal)
        )
        weights = np.array([sample.weight for sample in batch.samples])
        is_better = bool(weights @ (log_policy - log_proposal) > 1e-3 * len(paths))
        if is_better:
            self.proposal.copy_from(self.policy)
        if batch.fit.status != "converged":
            return None, is_better
        weighed = batch.fit.weights > 0
        return float(batch.fit.weights[weighed] @ (batch.log_p - log_policy)[weighed]), is_better

    def learn(self, batch: Batch, rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = rate
        updates = max(1, len(batch.samples) // SAMPLES_AN_UPDATE)
        a_pass = max(1, TOKENS_A_PASS // max(len(sample.tokens) for sample in batch.samples))
        for update in range(updates):
            # Samples are in the order of their aims, so a stride gives each update the same mix.
            samples = batch.samples[update::updates]
            self._optimizer.zero_grad()
            for start in range(0, len(samples), a_pass):
                self._checkpoint()
                chunk = samples[start : start + a_pass]
                add_gradient(self.policy, batch.reference.prompt.tokens, chunk, 1 / len(samples))
            torch.nn.utils.clip_grad_norm_(self.policy.parameters, MAX_GRADIENT_NORM)
            self._optimizer.step()
            self.policy.decoder.forget()
