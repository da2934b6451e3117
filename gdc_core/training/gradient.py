"""The DPG gradient of KL(p‖pi), split so that most of it needs no sampled token.

    E_p[∇log pi] = c E_q[∇log pi] + E_q[(w − c) ∇log pi],  with w = p/q and any baseline c.

The first term is the cross-entropy against q's whole next-token distribution. The second corrects the guide
towards p. A baseline of 0 gives the paper's plain DPG. Once q is exactly p, c = w and no noise is left.
"""

from collections.abc import Sequence

import numpy as np
import torch

from gdc_core.training.batches import Sample
from gdc_models.language_model import LanguageModel
from gdc_models.tokens import Tokens


def add_gradient(policy: LanguageModel, context: Tokens, samples: Sequence[Sample], scale: float) -> None:
    """Adds `scale` × each sample's estimate of ∇KL(p‖pi) to the policy's gradients."""
    logits = policy.decoder.score(context, [sample.tokens for sample in samples])
    steps = [(sample, step) for sample in samples for step in range(len(sample.tokens))]
    weights = logits.new_tensor([sample.weight for sample, _ in steps]) * scale
    baselines = logits.new_tensor([s.weight if step >= s.exact_from else s.baseline for s, step in steps]) * scale
    soft_targets = torch.from_numpy(np.stack([sample.soft_targets[step] for sample, step in steps]))
    tokens = [sample.tokens[step] for sample, step in steps]
    # Written out by hand, as autograd would keep several more [tokens, vocabulary] tensors.
    gradient = logits.detach().softmax(-1).mul_(weights[:, None])
    gradient.addcmul_(soft_targets.to(logits.device), baselines[:, None], value=-1)
    gradient[range(len(steps)), tokens] -= weights - baselines
    logits.backward(gradient)
