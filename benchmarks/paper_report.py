"""Tables and plots for the paper's experiments."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from harness import print_table

COLUMNS = 4
COLOURS = {"guided": "C0", "paper": "C1", "reinforce": "C2", "reinforce_p": "C3", "ziegler": "C4"}


def print_tables(results: dict[str, dict]) -> None:
    models = [
        (experiment, name, each) for experiment, found in results.items() for name, each in found["models"].items()
    ]
    header = ["Experiment", "Model", "Samples", "Share, top-p", "Share, uncut", "Early", "KL(p‖π)", "KL(π‖a)"]
    print_table(header, ([experiment, name, *_control(each)] for experiment, name, each in models))
    print()
    header = ["Experiment", "Model", "Self-BLEU-5", "By characters", "Dist-1, 2, 3", "Duplicates", "Perplexity"]
    print_table(header, ([experiment, name, *_prose(each)] for experiment, name, each in models))
    sizes = ", ".join(f"{name} {found['effective_size']:.0f}" for name, found in results.items())
    print(f"\nEffective size of the sample behind KL(p‖π): {sizes}")


def _control(found: dict) -> list[object]:
    shares = (", ".join(f"{share:.1%}" for share in found[name]) for name in ("share_top_p", "share"))
    kl = "no fit" if found["kl_to_target"] is None else f"{found['kl_to_target']:.1f}"
    drift = f"{abs(found['drift']):.1f} ± {found['drift_error']:.1f}"
    return [found["run"]["samples"] if "run" in found else "", *shares, f"{found['early']:.0%}", kl, drift]


def _prose(found: dict) -> list[object]:
    bleus = (f"{found[name]:.3f}" for name in ("self_bleu", "self_bleu_characters"))
    return [
        *bleus,
        ", ".join(f"{each:.2f}" for each in found["distinct"]),
        found["duplicates"],
        round(found["perplexity"]),
    ]


def plot(results: dict[str, dict], path: Path) -> None:
    """Each run's own measurements: the share above, and the drift below."""
    rows = math.ceil(len(results) / COLUMNS)
    figure = Figure(figsize=(3.2 * COLUMNS, 4 * rows), layout="constrained")
    panels = figure.subfigures(rows, COLUMNS, squeeze=False).flat
    for panel, (experiment, found) in zip(panels, results.items(), strict=False):
        shares, drifts = panel.subplots(2, sharex=True, height_ratios=(3, 2))
        rules, labels = found["rules"], {}
        for run in (each["run"] for each in found["models"].values() if "run" in each):
            points = run["curves"]["measurements"]
            samples = [point["samples"] for point in points]
            for number, rule in enumerate(rules):
                label, colour = (
                    (rule["name"], f"C{number}") if len(rules) > 1 else (run["method"], COLOURS[run["method"]])
                )
                [labels[label]] = shares.plot(
                    samples, [point["shares"][rule["name"]] for point in points], color=colour
                )
                shares.axhline(rule["share"], color=colour if len(rules) > 1 else "grey", linestyle=":", linewidth=1)
            drifts.plot(samples, [point["drift"] for point in points], color=COLOURS[run["method"]])
        shares.set(title=experiment, ylabel="own share", ylim=(-0.03, 1.03))
        shares.legend(labels.values(), labels, fontsize=7)
        drifts.set(xlabel="samples", ylabel="KL(π‖a)")
    figure.savefig(path, dpi=90)
