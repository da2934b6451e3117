"""Run by `accelerate launch`: saves the team's gradients beside those of one process, then runs a command."""

import sys

import numpy as np
import torch

from enumeration import Exact, reference_for, words
from gdc_core import Writer
from gdc_core.training.team import Team
from gdc_ui.cli import main
from gradients import batch_gradient, trainer_for


def gradient(exact, method, team):
    trainer, rng = trainer_for(exact, method, team=team), np.random.default_rng(0)
    # The second batch depends on what was gathered from the first. An odd size splits unevenly.
    return batch_gradient(trainer, [trainer.draw(exact.reference, 25, rng) for _ in range(2)][-1])


if __name__ == "__main__":
    team = Team.join()
    assert team.size == 2
    exact = Exact(reference_for(Writer(sys.argv[1]).base, "a"), [words("salt", share=0.7), words("sea", share=0)])
    pairs = [[gradient(exact, method, each) for each in (team, Team())] for method in ("guided", "paper")]
    torch.save(pairs, f"gradients-{team.rank}.pt")
    sys.exit(main(sys.argv[2:]))
