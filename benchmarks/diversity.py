"""Measures of variety over a set of texts, each given as a sequence of words or of characters."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean

Text = Sequence[str]


def split(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def grams(text: Text, order: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(text[at : at + order]) for at in range(len(text) - order + 1))


def self_bleu(texts: Sequence[Text], max_order: int) -> float:
    """The mean BLEU of each text against the others, with Chen and Cherry's first smoothing."""
    logs = [[] for _ in texts]
    for order in range(1, max_order + 1):
        counts, most = [grams(text, order) for text in texts], defaultdict(lambda: [0, 0])
        for own in counts:
            for gram, count in own.items():
                most[gram] = sorted([*most[gram], count])[1:]
        for own, its_logs in zip(counts, logs, strict=True):
            # The text with the most uses of a gram is matched against the runner-up.
            matched = sum(min(count, most[gram][count < most[gram][1]]) for gram, count in own.items())
            its_logs.append(math.log((matched or 0.1) / max(own.total(), 1)))
    lengths, scores = [len(text) for text in texts], []
    for index, its_logs in enumerate(logs):
        length = max(lengths[index], 1)
        nearest = min(lengths[:index] + lengths[index + 1 :], key=lambda each: abs(each - length))
        scores.append(math.exp(mean(its_logs) + min(0, 1 - nearest / length)))
    return mean(scores)


def distinct(texts: Sequence[Text], order: int) -> float:
    """Dist-n over the whole set."""
    found = sum((grams(text, order) for text in texts), Counter())
    return len(found) / max(found.total(), 1)
