"""One batch at a time, for every method. The caller owns the loop, and so can stop it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from gdc_core.sampling.reference import Reference
from gdc_core.target.weights import Floats
from gdc_core.training.gradient import Sample, add_gradient, scores
from gdc_core.training.guided import Guided
from gdc_core.training.objective import Draw, Objective
from gdc_core.training.published import Paper, Reinforce, ReinforceP, Ziegler
from gdc_models.adapters import AdaptedModel

METHODS: dict[str, type[Objective]] = {
    "guided": Guided,
    "paper": Paper,
    "reinforce": Reinforce,
    "reinforce_p": ReinforceP,
    "ziegler": Ziegler,
}
# Sampling costs little more for many rows than for few, so one batch feeds several small updates. Each update
# reads the context again, so a long one gets fewer.
UPDATES, UPDATES_AFTER_LONG_CONTEXT = 6, 3
MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Verdict:
    """On a batch that neither the policy nor the proposal has learned from."""

    # KL(p‖proposal) − KL(p‖policy), in nats.
    gain: float
    # KL(p‖policy), or None where the fit failed.
    kl_to_target: float | None


class Trainer:
    """`proposal` starts equal to `policy`, and holds the policy to keep."""

    def __init__(self, policy: AdaptedModel, proposal: AdaptedModel, objective: Objective) -> None:
        self.policy, self.proposal, self.objective = policy, proposal, objective
        self._shop = objective.shop
        self._optimizer = torch.optim.Adam(policy.parameters, betas=(0.8, 0.99), foreach=True)

    def draw(self, reference: Reference, size: int, rng: np.random.Generator, by_policy: bool = False) -> Draw:
        return self.objective.draw(reference, self.policy if by_policy else self.proposal, size, rng)

    def judge(self, batch: Draw) -> Verdict:
        if not any(self._shop.team.each(any(sample.weight for sample in batch.samples))):
            return Verdict(0.0, None)
        (new_loss, log_policy), (old_loss, _) = (self._scores(each, batch) for each in (self.policy, self.proposal))
        return Verdict((old_loss - new_loss) / batch.size, batch.kl_to(log_policy))

    def promote(self) -> None:
        self.proposal.copy_from(self.policy)

    def learn(self, batch: Draw, rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = rate
        is_long = len(batch.reference.prompt.tokens) > batch.reference.length.max_tokens
        updates = min(batch.size, UPDATES_AFTER_LONG_CONTEXT if is_long else UPDATES)
        for update in range(updates):
            # Samples are in the order of their aims, so a stride gives each update the same mix.
            if self.take_gradient(batch, batch.samples[update::updates], updates / batch.size):
                torch.nn.utils.clip_grad_norm_(self.policy.parameters, MAX_GRADIENT_NORM)
                self._optimizer.step()
        self.policy.decoder.forget()

    def take_gradient(self, batch: Draw, samples: Sequence[Sample], scale: float) -> bool:
        """Leaves the sum over all processes in the policy. False if no sample weighs anything."""
        shop, context = self._shop, batch.reference.prompt.tokens
        weighty = [sample for sample in samples if sample.tokens and (sample.weight or sample.baseline)]
        if not any(shop.team.each(bool(weighty))):
            return False
        work = partial(add_gradient, self.policy, context, scale=scale, checkpoint=shop.checkpoint)
        shop.in_passes(work, weighty, self._optimizer.zero_grad)
        shop.team.sum_gradients(self.policy.parameters)
        return True

    def _scores(self, model: AdaptedModel, batch: Draw) -> tuple[float, Floats]:
        team = self._shop.team
        parts = self._shop.in_passes(partial(scores, model, batch.reference.prompt.tokens), batch.samples)
        logs = [log for _, each in parts for log in each]
        return sum(team.each(sum(loss for loss, _ in parts))), np.array(team.whole(logs))
