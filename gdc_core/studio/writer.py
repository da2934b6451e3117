"""The Python door to the product."""

import math
import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from gdc_core.batches.batch import Batch, Line
from gdc_core.batches.filling import fill_gaps, shortfall
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import RuleSource, parse_rules
from gdc_core.rules.rule import Feature, Rule, prepare_rules
from gdc_core.rules.words import Words
from gdc_core.sampling.aims import Spared
from gdc_core.sampling.dealer import Dealer
from gdc_core.sampling.endings import Length
from gdc_core.sampling.healing import healed
from gdc_core.sampling.prompt import build_prompt, window
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.slate import Slate, check_count
from gdc_core.sampling.stock import Stock
from gdc_core.sampling.unaided import Unaided, unaided_rates, with_warning
from gdc_core.studio.comparing import MAX_COMPARED, Comparison, unguided
from gdc_core.studio.notices import notices
from gdc_core.training.contexts import Places
from gdc_core.training.folder import check_adapter_suits, check_run_folder, learned_features, resumed
from gdc_core.training.ledger import Ledger
from gdc_core.training.plan import EFFORTS, Budget
from gdc_core.training.record import Run
from gdc_core.training.session import Session
from gdc_core.training.team import Team
from gdc_core.training.trainer import METHODS
from gdc_core.training.workshop import Workshop
from gdc_models.adapters import AdaptedModel
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.devices import default_model
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError, Stopped
from gdc_models.language_model import LanguageModel
from gdc_models.room import Room
from gdc_models.tokens import Tokens

PathLike = str | os.PathLike[str]

FRAME_SECONDS = 0.05
TEMPERATURE = 0.9
MIN_P = 0.03


class Writer:
    """A base model, and optionally a trained adapter. Use one Writer from one thread at a time."""

    def __init__(
        self,
        model: PathLike | None = None,
        adapter: PathLike | None = None,
        *,
        on_download: OnDownload | None = None,
    ) -> None:
        self._on_download = on_download
        self.base = LanguageModel.load(default_model() if model is None else os.fspath(model), on_download)
        self.use_adapter(adapter)

    def use_adapter(self, folder: PathLike | None) -> None:
        """Suggests from the adapter in a run folder; with None, from the base model."""
        self._model = self.base if folder is None else self._open_adapter(folder)
        self.adapter = None if folder is None else Path(folder).expanduser()
        self._learned = learned_features(self.adapter) if self.adapter else []
        self._stock = Stock()
        self._rates: tuple[object, dict[Feature, float]] = (None, {})
        # Remembered, so that a slider move after a half-typed word calls no model.
        self._healed = lru_cache(maxsize=4)(healed)

    def read_ahead(self, text: str, notes: str = "", checkpoint: Checkpoint = never_stop) -> None:
        """Reads the draft now, so that the next request on it starts at once."""
        prompt = build_prompt(self._model, text, Length().max_tokens, notes=notes)
        self._model.decoder.read(prompt.tokens, checkpoint)

    def context(self, text: str, notes: str = "", length: str | int = "sentence") -> Tokens:
        """What the model reads before it continues `text`."""
        return build_prompt(self._model, text, Length(length).max_tokens, notes=notes).tokens

    def suggest(
        self,
        text: str,
        rules: RuleSource = None,
        n: int = 6,
        seed: int | None = None,
        *,
        length: str | int = "sentence",
        min_words: int | None = None,
        max_words: int | None = None,
        max_chars: int | None = None,
        temperature: float = TEMPERATURE,
        min_p: float = MIN_P,
        after: str = "",
        instead_of: str = "",
        notes: str = "",
        max_seconds: float | None = None,
        keep_shown: bool = False,
        on_frame: Callable[[Slate], None] | None = None,
        checkpoint: Checkpoint = never_stop,
    ) -> Slate:
        """`n` different continuations of `text`, in which each rule has exactly its share.

        Without a seed, asking again gives new ones, unless `keep_shown` asks to deal the last ones again
        under new shares. `on_frame` gets the slate as it grows. If `checkpoint` raises `Stopped`, or
        `max_seconds` pass, what is finished comes back with a shortfall. With `instead_of`, they are alternatives
        to that passage, which stands between `text` and `after`.
        """
        check_count(n)
        _check_seconds(max_seconds)
        bounds = Length(length, min_words, max_words, max_chars).like(instead_of)
        parsed = parse_rules(rules)
        cells = possible_cells(parsed)
        rng = np.random.default_rng(_checked_seed(seed))
        reference = self._reference(text, parsed, bounds, temperature, min_p, after, notes)
        reference = replace(reference, prompt=replace(reference.prompt, instead_of=instead_of))
        stock = self._stock if seed is None else Stock()
        pool = stock.pool_for(reference, parsed, keep_shown)
        new_dealer = partial(Dealer, reference, parsed, cells, pool, n, rng)
        dealer = new_dealer()
        source = {
            "model": self.base.name,
            "adapter": self.adapter and self.adapter.name,
            "rules": [rule.to_dict() for rule in parsed],
            "seed": seed,
        }

        started = last_frame = time.monotonic()
        reason: str | None = "in the tries allowed"
        steps = dealer.fill(checkpoint)
        try:
            for _ in steps:
                if max_seconds is not None and time.monotonic() - started > max_seconds:
                    reason = f"in {max_seconds:g} seconds"
                    break
                if on_frame and time.monotonic() - last_frame > FRAME_SECONDS:
                    on_frame(replace(dealer.slate(), source=source))
                    last_frame = time.monotonic()
        except Stopped:
            reason = None
        steps.close()
        slate = replace(dealer.slate(), shortfall=dealer.shortfall(reason), source=source)
        slate.notices.extend(notices(self.base, text, parsed))
        stock.dealt(slate, new_dealer)
        return slate

    def write_ahead(self, checkpoint: Checkpoint = never_stop) -> None:
        """Writes the next slate now, so that repeating the last unseeded request is answered at once."""
        self._stock.write_ahead(checkpoint)

    def fill(
        self,
        batch: Batch,
        *,
        max_seconds: float | None = None,
        on_lines: Callable[[list[Line]], None] = lambda lines: None,
        checkpoint: Checkpoint = never_stop,
    ) -> Batch:
        """Writes the lines that `batch` lacks, so that each rule has exactly its share of them.

        `on_lines` gets them as they are made. If `checkpoint` raises `Stopped`, or `max_seconds` pass, the batch
        keeps what is finished and has a shortfall.
        """
        _check_seconds(max_seconds)
        deadline = time.monotonic() + (math.inf if max_seconds is None else max_seconds)
        try:
            for lines in self.filling(batch, checkpoint):
                if lines:
                    on_lines(lines)
                if time.monotonic() > deadline:
                    raise Stopped
        except Stopped:
            batch.shortfall = shortfall(batch)
        return batch

    def filling(self, batch: Batch, checkpoint: Checkpoint = never_stop) -> Iterator[list[Line]]:
        """`fill`, a model step at a time."""
        batch.check()
        batch.shortfall, rules = None, batch.parsed_rules
        source = {
            "model": self.base.name,
            "adapter": self.adapter and self.adapter.name,
            "seed": _checked_seed(batch.seed),
        }
        return fill_gaps(
            batch,
            lambda text: self._reference(text, rules, batch.bounds, TEMPERATURE, MIN_P, "", ""),
            source,
            checkpoint,
        )

    def twin(self) -> "Writer":
        """One with the same weights and its own cache. The two can take turns on one thread, step by step."""
        twin = copy(self)
        twin._model, twin._stock = self._model.twin(), Stock()
        return twin

    def unaided(
        self,
        text: str,
        rules: RuleSource,
        *,
        length: str | int = "sentence",
        notes: str = "",
        checkpoint: Checkpoint = never_stop,
    ) -> dict[str, Unaided]:
        """By rule name, how often a continuation of `text` meets the rule with no steering."""
        parsed = parse_rules(rules)
        wanted = [replace(rule, share=1) for rule in parsed]
        reference = self._reference(text, wanted, Length(length), TEMPERATURE, MIN_P, "", notes)
        if self._rates[0] != reference:
            self._rates = (reference, {})
        rates = self._rates[1]
        if new := [rule for rule in parsed if rule.feature not in rates]:
            found = unaided_rates(reference, new, np.random.default_rng(0), checkpoint)
            rates.update(zip((rule.feature for rule in new), found, strict=True))
        return {rule.name: with_warning(rule, rates[rule.feature]) for rule in parsed}

    def compare(
        self,
        text: str,
        rules: RuleSource = None,
        n: int = 6,
        seed: int | None = None,
        *,
        length: str | int = "sentence",
        checkpoint: Checkpoint = never_stop,
    ) -> Comparison:
        """`n` unguided continuations from the base model and from the adapter in use, marked by `rules`."""
        if self.adapter is None:
            raise GdcError("There is no adapter to compare with the base model; choose one with `use_adapter`.")
        check_count(n, MAX_COMPARED)
        parsed, seed = parse_rules(rules), _checked_seed(seed)
        reference = self._reference(text, parsed, Length(length), TEMPERATURE, MIN_P, "", "")
        return Comparison(
            *(unguided(each, reference, parsed, n, seed, checkpoint) for each in (self.base, self._model))
        )

    def train(
        self,
        text: str,
        rules: RuleSource,
        out: PathLike,
        max_seconds: float | None = 300,
        max_samples: int | None = None,
        seed: int | None = 0,
        method: str = "guided",
        *,
        length: str | int = "sentence",
        effort: str = "thorough",
        name: str = "",
        start_from: PathLike | None = None,
        resume: bool = False,
        on_progress: Callable[[Run], None] = lambda run: None,
        checkpoint: Checkpoint = never_stop,
    ) -> Run:
        """Trains an adapter on contexts from `text` until it stops improving or meets a limit, and saves it in `out`.

        It starts from the base model, or from the run folder `start_from`. With `resume` it goes on with the run
        in `out`, and the limits count from that run's start. This writer's own suggestions do not change until
        `use_adapter(out)`.
        """
        for argument, value, choices in (("method", method, METHODS), ("effort", effort, EFFORTS)):
            if not isinstance(value, str) or value not in choices:
                raise GdcError(f"`{argument}` is {value!r}; it must be one of {', '.join(choices)}.")
        budget, parsed, folder = Budget(max_seconds, max_samples), parse_rules(rules), Path(out).expanduser()
        if not parsed:
            raise GdcError("Training needs at least one rule.")
        steered = [replace(rule, feature=rule.feature.for_training()) for rule in parsed]
        shop = Workshop(steered, possible_cells(parsed), Room.on_device(self.base), Team.join(), checkpoint)
        self.prepare(text, parsed)
        check_run_folder(folder)
        described, seed = [rule.to_dict() for rule in parsed], shop.team.agreed(_checked_seed(seed))
        run = Run(
            self.base.name, described, method, Length(length).unit, seed, str(folder), name or folder.name, effort
        )
        origin = None if start_from is None else Path(start_from).expanduser()
        if resume:
            run, origin = resumed(run), folder

        def new_adapter() -> AdaptedModel:
            return AdaptedModel.fresh(self.base, seed) if origin is None else self._open_adapter(origin)

        ledger, places = Ledger(run, budget, shop.team, on_progress), Places(self.base, text, length)
        return Session(ledger, places, shop, new_adapter).train(origin)

    def _open_adapter(self, folder: PathLike) -> AdaptedModel:
        path = Path(folder).expanduser()
        check_adapter_suits(path, self.base.name)
        return AdaptedModel.open(self.base, path)

    def prepare(self, text: str, rules: Sequence[Rule]) -> None:
        """Loads the rules' own models now, and raises if one cannot judge this draft."""
        if not isinstance(text, str):
            raise GdcError(f"`text` must be the draft itself, a string, not {type(text).__name__}.")
        prepare_rules(rules, window(text), self._on_download)

    def _reference(
        self, text: str, rules: Sequence[Rule], length: Length, temperature: float, min_p: float, after: str, notes: str
    ) -> Reference:
        self.prepare(text, rules)
        model = self._model
        length = length.with_room_for(sum(len(each.feature.needs) for each in rules if isinstance(each.feature, Words)))
        reference = Reference(
            model, build_prompt(model, text, length.max_tokens, after, notes), length, temperature, min_p
        )
        learned = tuple(rule.feature for rule in rules if self._learned and rule.feature.to_dict() in self._learned)
        spared = Spared.by(model.vocabulary, rules, learned)
        return replace(reference, prompt=self._healed(reference), spared=spared, learned=learned)


def _check_seconds(max_seconds: float | None) -> None:
    if max_seconds is not None and not (isinstance(max_seconds, int | float) and max_seconds >= 0):
        raise GdcError(f"`max_seconds` is {max_seconds!r}; it must be a number, at least 0.")


def _checked_seed(seed: int | None) -> int:
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise GdcError(f"`seed` is {seed!r}; it must be a whole number, at least 0.")
    return secrets.randbits(32) if seed is None else int(seed)
