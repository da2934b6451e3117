"""After a slider moves from 50% to 80%: the samples that a retrain needs, beside those that a fresh run needs."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from gdc_core import Writer
from gdc_models.adapters import AdaptedModel
from harness import print_table, words
from judging import own_shares
from paper import MODEL, TOKENS

FRESH_SAMPLES = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--word", default="garden")
    parser.add_argument("--first", type=int, default=1152, help="samples for the run at 50%%")
    parser.add_argument("--retrain", type=int, nargs="*", default=[24, 96])
    parser.add_argument("--fresh", type=int, nargs="*", default=[96, 192, 384])
    options, writer, table = parser.parse_args(), Writer(MODEL), []

    def train(name: str, share: float, samples: int, folder: Path, start_from: Path | None = None) -> None:
        rules = [words(options.word, share=share, forms=False)]
        run = writer.train("", rules, folder, None, samples, length=TOKENS, start_from=start_from)
        [found] = own_shares(AdaptedModel.open(writer.base, folder), [""], rules, TOKENS, FRESH_SAMPLES)
        drift = run.measurements[-1].drift
        table.append([name, run.samples, run.reused_samples, f"{run.seconds:.0f}", f"{found:.1%}", f"{drift:.1f}"])

    with TemporaryDirectory() as scratch:
        first = Path(scratch, "first")
        train("First run, at 50%", 0.5, options.first, first)
        for samples in options.retrain:
            train("Retrain to 80%", 0.8, samples, Path(scratch, f"retrain-{samples}"), first)
        for samples in options.fresh:
            train("Fresh run at 80%", 0.8, samples, Path(scratch, f"fresh-{samples}"))
    print_table(["", "Samples drawn", "Reused", "Seconds", f"Share of {FRESH_SAMPLES}", "KL(π‖a)"], table)


if __name__ == "__main__":
    main()
