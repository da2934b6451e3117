"""Whether slates keep their rules, and stay varied. Counts are checked here, apart from the product's marks."""

import json
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np

from diversity import distinct, self_bleu, split
from gdc_core import Writer
from gdc_core.rules.inflections import inflections
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import free_samples
from gdc_core.studio.writer import MIN_P, TEMPERATURE
from harness import print_table, scene_arguments, scenes, words

CANDIDATES = 6
BANNED = ("was", "suddenly", "little", "very", "eyes", "looked")
Result = Iterator[tuple[str, object]]


def has(text: str, word: str) -> bool:
    return not inflections(word).isdisjoint(split(text))


def ratios(writer: Writer, options: Namespace) -> Result:
    """Two ratios and a ban, beside samples with no rule at the same temperature and tail cut."""
    slates, free, times, exact, leaks, duplicates = [], [], [], 0, 0, 0
    cases = [(scene, turn) for scene in scenes(options) for turn in range(options.repeats)]
    for seed, (scene, turn) in enumerate(cases, options.seed):
        first, second = (scene["words"][(turn + step) % 5] for step in (0, 1 + turn // 5))
        rules = [words(first, share=1 / 2), words(second, share=1 / 3), words(*BANNED, share=0, forms=False)]
        started = time.perf_counter()
        texts = [each.text for each in writer.suggest(scene["text"], rules, CANDIDATES, seed).candidates]
        times.append(time.perf_counter() - started)
        exact += [len(texts), *(sum(has(text, word) for text in texts) for word in (first, second))] == [6, 3, 2]
        leaks += sum(not set(BANNED).isdisjoint(split(text)) for text in texts)
        duplicates += len(texts) - len({tuple(split(text)) for text in texts})
        slates.append(texts)
        prompt = build_prompt(writer.base, scene["text"], Length().max_tokens)
        reference = Reference(writer.base, prompt, Length(), TEMPERATURE, MIN_P)
        free.append([row.text for row in free_samples(reference, CANDIDATES, np.random.default_rng(seed))])
    yield "Two ratios and a ban: slates with exact counts", f"{exact} of {len(cases)}"
    yield "Leaks, duplicates", f"{leaks}, {duplicates}"
    yield "Median seconds a slate", f"{median(times):.1f}"
    for name, (measure, order) in {"Self-BLEU-4": (self_bleu, 4), "Dist-2": (distinct, 2)}.items():
        steered, unsteered = (mean(measure([*map(split, texts)], order) for texts in each) for each in (slates, free))
        yield name, f"{steered:.3f} (no rules: {unsteered:.3f})"


def keyphrases(writer: Writer, options: Namespace) -> Result:
    met = total = 0
    for index, scene in enumerate(scenes(options)):
        for least in (10 + index, 20 + index):
            phrases = [f"the {scene['words'][least // 20]}", ("at last", "in silence", "once more")[least % 3]]
            rules = [words(*phrases, match="all", forms=False)]
            slate = writer.suggest(scene["text"], rules, 3, options.seed, min_words=least, max_words=least + 5)
            for text in (each.text for each in slate.candidates):
                found = all(f" {phrase} " in f" {' '.join(split(text))} " for phrase in phrases)
                met += found and least <= len(text.split()) <= least + 5
                if options.print:
                    print(phrases, least, text.strip())
            total += 3
    yield "Two keyphrases in a range of six word counts", f"{met} of {total}"


def commongen(writer: Writer, options: Namespace) -> Result:
    lines = (options.data / "commongen/concepts_100.jsonl").read_text().splitlines()[: options.sets]
    covered, started = 0, time.perf_counter()
    for seed, line in enumerate(lines, options.seed):
        concepts = [concept.rpartition("_")[0] for concept in json.loads(line)["concept_set"]]
        slate = writer.suggest("", [words(*concepts, match="all")], 1, seed)
        covered += any(all(has(each.text, word) for word in concepts) for each in slate.candidates)
        if options.print:
            print(concepts, *(each.text for each in slate.candidates), flush=True)
    yield "CommonGen sets with every word", f"{covered} of {len(lines)}"
    yield "Seconds a set", f"{(time.perf_counter() - started) / len(lines):.1f}"


def main() -> None:
    parts = {part.__name__: part for part in (ratios, keyphrases, commongen)}
    parser = scene_arguments(__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=10, help="slates for each scene")
    parser.add_argument("--sets", type=int, default=100)
    options = parser.parse_args()
    writer = Writer(options.model)
    print_table(["", options.model], [row for name in options.parts for row in parts[name](writer, options)])


if __name__ == "__main__":
    main()
