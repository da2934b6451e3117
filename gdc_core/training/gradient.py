"""The DPG gradient of KL(p‖pi), split so that most of it needs no sampled token.

    E_p[∇log pi] = c E_q[∇log pi] + E_q[(w − c) ∇log pi],  with w = p/q and any baseline c.

The first term is the cross-entropy against q's whole next-token distribution. The second corrects the guide
towards p. Once q is exactly p, c = w and no noise is left. Without soft targets, c = 0: that is the paper's plain
DPG, and with a reward for w it is REINFORCE.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gdc_core.target.weights import Floats
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.language_model import LanguageModel
from gdc_models.tokens import Tokens, Vector

PPO_CLIP = 0.2


@dataclass(frozen=True)
class Sample:
    tokens: Tokens
    # w and c above.
    weight: float
    baseline: float = 0.0
    # q's next-token distribution at each step, and the step from which q is exactly p.
    soft_targets: Sequence[Vector] = ()
    exact_from: int = 0
    # For PPO: each token's log-probability when it was drawn.
    log_drawn: Sequence[float] = ()


def add_gradient(
    policy: LanguageModel, context: Tokens, samples: Sequence[Sample], scale: float, checkpoint: Checkpoint = never_stop
) -> None:
    """Adds `scale` × each sample's estimate of ∇KL(p‖pi) to the policy's gradients."""

    def passing(tensor: Tensor) -> Tensor:
        checkpoint()
        return tensor

    # A pass takes seconds on a CPU. These hooks let it pause or stop between layers, in both directions.
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: passing(tensor).detach(), passing):
        logits = policy.decoder.score(context, [sample.tokens for sample in samples])
    # Written out by hand, as autograd would keep several more [tokens, vocabulary] tensors.
    gradient = logits.detach().softmax(-1)
    written = (range(len(gradient)), [token for sample in samples for token in sample.tokens])
    weights, baselines = (scale * each for each in _coefficients(samples, gradient))
    if samples[0].log_drawn:
        ratios = gradient[written] / gradient.new_tensor([log for each in samples for log in each.log_drawn]).exp()
        weights *= ratios * ((ratios - 1) * weights.sign() < PPO_CLIP)
    gradient.mul_(weights[:, None])
    for row, target, baseline in zip(gradient, _soft_targets(samples, gradient), baselines.tolist(), strict=False):
        row.sub_(target, alpha=baseline)
    gradient[written] -= weights - baselines
    logits.backward(gradient)


@torch.inference_mode()
def scores(policy: LanguageModel, context: Tokens, samples: Sequence[Sample]) -> tuple[float, Floats]:
    """The summed loss whose gradient `add_gradient` takes, and each sample's log-probability."""
    table = policy.decoder.score(context, [sample.tokens for sample in samples]).log_softmax(-1)
    written = table[range(len(table)), [token for sample in samples for token in sample.tokens]]
    weights, baselines = _coefficients(samples, table)
    loss = -(weights - baselines) @ written
    for row, target, baseline in zip(table, _soft_targets(samples, table), baselines, strict=False):
        loss -= baseline * (row @ target)
    return float(loss), np.array([float(each.sum()) for each in written.split([len(s.tokens) for s in samples])])


def _coefficients(samples: Sequence[Sample], like: Tensor) -> tuple[Tensor, Tensor]:
    """w and c for each token."""
    steps = [(sample, step) for sample in samples for step in range(len(sample.tokens))]
    baselines = [each.weight if each.soft_targets and at >= each.exact_from else each.baseline for each, at in steps]
    return like.new_tensor([each.weight for each, _ in steps]), like.new_tensor(baselines)


def _soft_targets(samples: Sequence[Sample], like: Tensor) -> Iterator[Tensor]:
    return (torch.from_numpy(target).to(like.device) for sample in samples for target in sample.soft_targets)
