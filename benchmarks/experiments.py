"""The paper's experiments: GPT-2 small, 40 tokens, and no prompt except for biographies."""

from dataclasses import dataclass
from pathlib import Path

from gdc_core.training.trainer import METHODS
from harness import words

# The paper fine-tunes GPT-2 on Wikipedia biographies first. An opening stands in for that.
BIOGRAPHY = "Biography\n\nBorn in"
# Our own lists, for the paper's four professions.
PROFESSIONS = {
    "art": "artist painter sculptor musician singer actor actress writer poet novelist composer",
    "science": "scientist physicist chemist biologist mathematician astronomer researcher professor engineer",
    "business": "businessman businesswoman entrepreneur executive banker investor merchant industrialist",
    "sports": "footballer athlete cricketer swimmer boxer cyclist wrestler golfer sprinter coach",
}


@dataclass(frozen=True)
class Experiment:
    name: str
    rules: list[dict]
    # The most that a run may draw on a CPU.
    samples: int
    methods: tuple[str, ...] = ("guided",)
    seeds: int = 1
    text: str = ""
    # Whether a CPU runs it by default.
    in_subset: bool = True


def experiments(data: Path) -> list[Experiment]:
    def word(text: str, samples: int = 1296, **fields: object) -> Experiment:
        fields = {"methods": ("guided", "paper"), "seeds": 3} | fields
        return Experiment(text, [words(text, forms=False)], samples, **fields)

    def topic(name: str, **fields: object) -> Experiment:
        entries = (data / "topics" / f"{name}.txt").read_text(encoding="utf-8").split("\n")
        return Experiment(name, [words(*filter(None, entries), forms=False, name=name)], 672, **fields)

    def tone(name: str, **fields: object) -> Experiment:
        return Experiment(name, [{"kind": "tone", "tone": name}], 384, **fields)

    def job(name: str, share: float) -> dict:
        return words(*PROFESSIONS[name].split(), share=share, forms=False, name=name)

    she = {"kind": "pronouns", "pronouns": "she", "share": 0.5}
    ratios = [job("art", 0.4), job("science", 0.4), job("business", 0.1), job("sports", 0.1)]
    return [
        *map(word, ("amazing", "restaurant", "China")),
        *(word(text, in_subset=False) for text in ("Wikileaks", "vampire", "Paris", "Canada")),
        topic("politics", methods=tuple(METHODS)),
        *(topic(name, in_subset=False) for name in ("kitchen", "fantasy", "computers")),
        tone("positive"),
        *(tone(name, in_subset=False) for name in ("very_positive", "negative")),
        Experiment("she", [she], 864, text=BIOGRAPHY),
        Experiment("professions", ratios, 864, text=BIOGRAPHY),
        Experiment("hybrid", [she, job("science", 0.3), job("art", 1)], 864, text=BIOGRAPHY),
    ]
