"""The figures in the model picker: seconds for six sentences on the sample draft, and peak memory."""

import argparse
import multiprocessing
import resource

from gdc_core import Writer
from gdc_core.studio.rule_sets import starters
from gdc_models.catalogue import CATALOGUE
from harness import peak_gigabytes, print_table, seconds, spread


def measure(model: str) -> list[str]:
    writer, text = Writer(model), starters()["sample"]["text"]
    writer.read_ahead(text)
    times = [seconds(writer.suggest, text, seed=seed) for seed in range(3)]
    return [model, spread(times), f"{peak_gigabytes(resource.RUSAGE_SELF):.1f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[each.name for each in CATALOGUE if each.is_tried])
    # A process for each, so that each has its own peak.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        print_table(["Model", "Seconds", "Peak GB"], pool.map(measure, parser.parse_args().models, chunksize=1))
