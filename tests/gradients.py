"""Exact gradients, and the parts of a trainer, for a model small enough to enumerate."""

import numpy as np
import torch

from gdc_core.rules.logic import possible_cells
from gdc_core.training.trainer import METHODS, Trainer
from gdc_core.training.workshop import Workshop
from gdc_models.adapters import AdaptedModel
from gdc_models.room import Room


def trainer_for(exact, method="guided", **shared):
    shop = Workshop(exact.rules, possible_cells(exact.rules), **{"room": Room(4096, 2**20)} | shared)
    policy, proposal = (AdaptedModel.fresh(exact.reference.model, 0) for _ in range(2))
    return Trainer(policy, proposal, METHODS[method](shop))


def take_gradient(policy):
    gradient = torch.cat([parameter.grad.flatten() for parameter in policy.parameters])
    for parameter in policy.parameters:
        parameter.grad = None
    return gradient


def batch_gradient(trainer, batch):
    trainer.take_gradient(batch, batch.samples, 1 / batch.size)
    return take_gradient(trainer.policy)


def exact_gradient(exact, policy, weights=None):
    """−Σ weight × ∇log pi by autograd. With p for the weights, it is ∇KL(p‖pi)."""
    log_probs = policy.decoder.score(exact.reference.prompt.tokens, exact.paths).log_softmax(-1)
    tokens = [token for path in exact.paths for token in path]
    repeated = np.repeat(exact.p if weights is None else weights, [len(path) for path in exact.paths])
    (-torch.tensor(repeated, dtype=torch.float32) @ log_probs[range(len(tokens)), tokens]).backward()
    return take_gradient(policy)
