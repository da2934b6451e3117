"""The `topic` rule: a word list, built in or grown from a few words of the writer's."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

import numpy as np
import regex

from gdc_core.rules.inflections import inflections
from gdc_core.rules.language import ENGLISH_FUNCTION_WORDS, main_script, may_be_english
from gdc_core.rules.meanings import common_words, embedder
from gdc_core.rules.words import Words, split_entries
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

MAX_TOPIC_CHARACTERS = 300
WIDENED_WORDS = 30
LEAST_SIMILARITY = 0.36


@dataclass(frozen=True)
class Topic(Words):
    topic: str = ""
    languages = "the language of its words"

    @property
    def label(self) -> str:
        return self.topic

    @cached_property
    def _scripts(self) -> set[str]:
        return set(map(main_script, self.words))

    def can_judge(self, text: str) -> bool:
        # An English list would find its topic in no Japanese text, and say nothing.
        if self.words == built_in_words(self.topic):
            return may_be_english(text)
        return not text.strip() or main_script(text) in self._scripts

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "topic", "topic": self.topic, "words": list(self.words)}


@cache
def built_in_topics() -> dict[str, tuple[str, ...]]:
    lists = tomllib.loads(files(__package__).joinpath("topics.toml").read_text(encoding="utf-8"))
    return {name: split_entries(words) for name, words in lists.items()}


def built_in_words(topic: str) -> tuple[str, ...] | None:
    return built_in_topics().get(topic.strip().lower())


def topic_words(topic: str, on_download: OnDownload | None = None) -> tuple[str, ...]:
    """A built-in topic's list; or the writer's own words, followed by English words near them in meaning."""
    if len(topic) > MAX_TOPIC_CHARACTERS:
        raise GdcError(f"`topic` is longer than {MAX_TOPIC_CHARACTERS} characters; give a long list as `words`.")
    if listed := built_in_words(topic):
        return listed
    entries = split_entries(topic)
    # With commas the writer has said what the entries are; without, it is a description or a row of words.
    words = entries if len(entries) > 1 else regex.findall(r"\w+(?:[-'’]\w+)*\*?", topic)
    seeds = tuple(dict.fromkeys(word for word in words if word.lower() not in ENGLISH_FUNCTION_WORDS))
    if not seeds:
        raise GdcError(f"`topic` needs a few words of your own, or one of {', '.join(built_in_topics())}.")
    if not may_be_english(topic):
        return seeds
    embedder(on_download=on_download)
    return _widened(seeds)


@lru_cache(maxsize=64)
def _widened(seeds: tuple[str, ...]) -> tuple[str, ...]:
    words, vectors = common_words()
    # What all single words have in common says nothing about a topic.
    centre = vectors.mean(axis=0)
    similarities = _directions(vectors - centre) @ _directions(embedder().embed([*seeds, " ".join(seeds)]) - centre).T
    # Nearness to the whole picks the right sense of each seed; nearness to one keeps unlike seeds apart.
    scores = (similarities[:, -1] + similarities[:, :-1].max(axis=1)) / 2
    chosen, covered = list(seeds), {form for seed in seeds for form in inflections(seed.lower())}
    for index in np.argsort(-scores):
        if scores[index] < LEAST_SIMILARITY or len(chosen) >= len(seeds) + WIDENED_WORDS:
            break
        if words[index] not in covered:
            chosen.append(words[index])
            covered |= inflections(words[index])
    return tuple(chosen)


def _directions(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
