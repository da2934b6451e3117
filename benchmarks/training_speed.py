"""Training samples a second, beside a plain `generate`, score and backward loop with the same LoRA and contexts."""

from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model

from gdc_core import Writer
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.sampling.reference import Reference
from gdc_core.studio.drafts import open_draft
from gdc_core.training.contexts import Places
from gdc_core.training.trainer import METHODS, Trainer
from gdc_core.training.workshop import Workshop
from gdc_models.adapters import RANK, AdaptedModel
from gdc_models.room import CPU_ROWS, Room
from harness import arguments, generate, print_table, seconds, stock_model, words

TOKENS = 32
RATE = 1e-4


def plain_step(model: Any, optimizer: torch.optim.Optimizer, reference: Reference) -> None:
    context = reference.prompt.tokens
    rows = generate(model, context, CPU_ROWS, TOKENS, min_new_tokens=TOKENS)
    tokens = torch.tensor([[*context, *row] for row in rows], device=model.device)

    def log_probabilities() -> torch.Tensor:
        logits = model(input_ids=tokens[:, :-1], logits_to_keep=TOKENS).logits
        return logits.log_softmax(-1).gather(-1, tokens[:, -TOKENS:, None]).sum((1, 2))

    with torch.no_grad(), model.disable_adapter():
        log_a = log_probabilities()
    log_pi = log_probabilities()
    optimizer.zero_grad()
    (-(log_a - log_pi.detach()).softmax(0) @ log_pi).backward()
    optimizer.step()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    base, rules = Writer(options.model).base, parse_rules([words("garden")])
    shop = Workshop(rules, possible_cells(rules), Room.on_device(base))
    trainer = Trainer(*(AdaptedModel.fresh(base, 0) for _ in range(2)), METHODS["guided"](shop))
    stock = stock_model(options.model, base.network.device, base.network.dtype)
    plain = get_peft_model(stock, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"))
    optimizer = torch.optim.Adam([each for each in plain.parameters() if each.requires_grad], RATE)

    def our_step(reference: Reference) -> None:
        trainer.learn(trainer.draw(reference, CPU_ROWS, rng), RATE)

    places = Places(base, open_draft(options.draft), TOKENS)
    our_step(places.anywhere(rng))
    contexts = [places.anywhere(rng) for _ in range(options.repeats)]
    times = np.array([(seconds(plain_step, plain, optimizer, each), seconds(our_step, each)) for each in contexts])
    theirs, ours = CPU_ROWS * len(contexts) / times.sum(axis=0)
    print("Context tokens:", *(len(each.prompt.tokens) for each in contexts))
    print_table(
        [options.model, "Samples a second", "Speed"],
        [["The plain loop", f"{theirs:.2f}", "1×"], ["Ours", f"{ours:.2f}", f"{ours / theirs:.1f}×"]],
    )


if __name__ == "__main__":
    main()
