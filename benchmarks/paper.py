"""Runs the paper's experiments, and writes tables and plots. Finished runs in --out are kept, so it can be resumed."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import torch

from experiments import Experiment, experiments
from gdc_core import Writer
from gdc_core.rules.parsing import parse_rules
from gdc_core.training.folder import read_run
from gdc_models.adapters import AdaptedModel
from gdc_models.language_model import LanguageModel
from harness import SMALL_MODEL
from judging import judge, log_probabilities, place, target_sample
from paper_report import plot, print_tables

MODEL = "openai-community/gpt2"
TOKENS = 40
WHOLE_SAMPLES = 4096
TARGET_SAMPLES = 200


def train(writer: Writer, experiment: Experiment, out: Path, samples: int) -> dict[str, Path]:
    folders = {}
    for method in experiment.methods:
        for seed in range(experiment.seeds if method == "guided" else 1):
            folder = folders[f"{method} {seed}"] = out / experiment.name / f"{method}-{seed}"
            if not (folder / "run.json").exists() or read_run(folder).progress < 1:
                run = writer.train(
                    experiment.text, experiment.rules, folder, None, samples, seed, method, length=TOKENS
                )
                if run.stopped:
                    raise KeyboardInterrupt
    return folders


def evaluate(base: LanguageModel, second: LanguageModel, experiment: Experiment, folders: dict[str, Path]) -> dict:
    reference, rules = place(base, experiment.text, TOKENS), parse_rules(experiment.rules)
    policies = {"base": base} | {name: AdaptedModel.open(base, folder) for name, folder in folders.items()}
    target = target_sample(reference, policies["guided 0"], rules, TARGET_SAMPLES)
    results = {}
    for name, policy in policies.items():
        # Ratios are set for uncut sampling, and need more samples to be told from their neighbours.
        sizes = (100, 400) if any(rule.is_ratio for rule in rules) else (200, 100)
        is_contender = name.startswith("guided") or len(experiment.methods) > 2
        results[name] = judge(policy, reference, rules, second, sizes if is_contender else (100, 100))
        results[name]["kl_to_target"] = target.kl_to(log_probabilities(replace(reference, model=policy), target.rows))
        if name in folders:
            results[name]["run"] = read_run(folders[name]).to_dict()
    return {"rules": [rule.to_dict() for rule in rules], "effective_size": target.fit.effective_size, "models": results}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with topics/")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs, results and plots")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run just these experiments")
    parser.add_argument(
        "--whole",
        action=argparse.BooleanOptionalAction,
        default=torch.cuda.is_available(),
        help=f"every experiment, with {WHOLE_SAMPLES} samples a run (the default on a GPU)",
    )
    options = parser.parse_args()
    writer, second, results = Writer(MODEL), LanguageModel.load(SMALL_MODEL), {}
    for experiment in experiments(options.data):
        if not (experiment.name in options.only if options.only else options.whole or experiment.in_subset):
            continue
        saved = options.out / f"{experiment.name}.json"
        if not saved.exists():
            folders = train(writer, experiment, options.out, WHOLE_SAMPLES if options.whole else experiment.samples)
            saved.write_text(json.dumps(evaluate(writer.base, second, experiment, folders), indent=1))
        results[experiment.name] = json.loads(saved.read_text())
    print_tables(results)
    plot(results, options.out / "curves.png")


if __name__ == "__main__":
    main()
