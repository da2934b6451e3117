"""The reference distribution `a`: a model at the writer's temperature and tail cut, after one prompt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gdc_core.sampling.aims import Learned, Spared
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import Prompt
from gdc_core.sampling.row import Row
from gdc_core.target.weights import Floats
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.errors import GdcError
from gdc_models.language_model import LanguageModel
from gdc_models.tokens import Tokens, Vector

SCORED_AT_ONCE = 256


@dataclass(frozen=True)
class Reference:
    model: LanguageModel
    prompt: Prompt
    length: Length
    temperature: float = 1.0
    min_p: float = 0.0
    # Wanted words are often in the tail, so the cut spares them.
    spared: Spared = field(default_factory=Spared, compare=False)
    learned: Learned = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.temperature, int | float) and 0.05 <= self.temperature <= 5):
            raise GdcError(f"`temperature` is {self.temperature!r}; it must be from 0.05 to 5.")
        if not (isinstance(self.min_p, int | float) and 0 <= self.min_p < 1):
            raise GdcError(f"`min_p` is {self.min_p!r}; it must be at least 0 and below 1.")

    @property
    def is_long(self) -> bool:
        """Whether a row is likely to hold several sentences."""
        return self.length.unit == "paragraph" and not self.prompt.is_one_line

    def history(self, path: Tokens) -> Tokens:
        return self.prompt.tokens[-1:] + path

    def next_probabilities(self, paths: Sequence[Tokens]) -> Vector:
        """[paths, vocabulary]"""
        logits = self.model.decoder.next_logits(paths)
        tempered = logits if self.temperature == 1 else logits / self.temperature
        table: Vector = tempered.softmax(-1).cpu().numpy()
        for path, probabilities in zip(paths, table, strict=True):
            if self.prompt.first_token and not path:
                probabilities *= self.model.vocabulary.matching(self.prompt.first_token)
            elif not self.min_p:
                continue
            probabilities *= self._survivors(path, probabilities)
            probabilities /= probabilities.sum()
        return table

    def log_probabilities(self, paths: Sequence[Tokens], checkpoint: Checkpoint = never_stop) -> Floats:
        """Scores whole paths."""
        self.model.decoder.read(self.prompt.tokens, checkpoint)
        steps = [(index, path[:at], token) for index, path in enumerate(paths) for at, token in enumerate(path)]
        totals = np.zeros(len(paths))
        for start in range(0, len(steps), SCORED_AT_ONCE):
            checkpoint()
            owners, prefixes, tokens = zip(*steps[start : start + SCORED_AT_ONCE], strict=True)
            chosen = self.next_probabilities(prefixes)[np.arange(len(tokens)), tokens]
            with np.errstate(divide="ignore"):
                np.add.at(totals, list(owners), np.log(chosen, dtype=np.float64))
        return totals

    def append(self, row: Row, token: int, probability: float) -> None:
        """Writes `token`, to which `a` gave `probability`, and sees whether that ends the row."""
        vocabulary = self.model.vocabulary
        row.tokens += (token,)
        row.log_a += math.log(probability) if probability else -math.inf
        at_end_token = token in vocabulary.end_tokens
        row.text = self.prompt.joined(vocabulary.decode(row.tokens[:-1] if at_end_token else row.tokens))
        if ending := self.length.ending(self.prompt, row.text, len(row.tokens), at_end_token):
            row.text, row.done, row.whole = ending.text, True, ending.whole
        row.needs_boundary = False
        for want in row.pending:
            if spelling := want.just_finished(self.history(row.tokens)):
                row.pending = tuple(other for other in row.pending if other is not want)
                row.needs_boundary |= spelling.needs_boundary
        if row.aim:
            totals = zip(row.aim.nudges, row.nudged, strict=True)
            row.nudged = tuple(total + float(nudge.logits[token]) for nudge, total in totals)

    def _survivors(self, path: Tokens, probabilities: Vector) -> np.typing.NDArray[np.bool_]:
        lifted = probabilities if self.spared.lift is None else probabilities * self.spared.lift
        survivors: np.typing.NDArray[np.bool_] = lifted >= self.min_p * probabilities.max()
        history = self.history(path)
        for spellings in self.spared.spellings:
            finishing, carrying = spellings.underway(history)
            survivors[spellings.starts(history).first_tokens] = True
            survivors[finishing + carrying] = True
        return survivors
