"""Sets an adapter's levers so that its own shares are the targets.

Minimising KL(p‖pi) leaves a small policy a few points off each share. This is Algorithm 1 once more, with the
policy as the base: unguided samples are reweighted to predict the shares at other settings of the levers. The
samples are kept, as numbers and without their text, so that a moved slider needs no new ones.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import least_squares
from scipy.special import logit, logsumexp

from gdc_core.rules.rule import Rule
from gdc_core.sampling.reference import Reference
from gdc_core.target.weights import Floats, normalised
from gdc_core.training.directions import Lever
from gdc_core.training.responses import fit_shape, log_ratios, trace
from gdc_core.training.workshop import Workshop
from gdc_models.adapters import AdaptedModel

# Settings of a lever, in logits, at which each sample's weight is tabulated.
GRID = np.linspace(-4, 4, 17)
# Reweighting can be trusted only so far from a setting that was sampled.
REACH = 2.0
# Always and never are out of reach, and pulling hard for them strains the prose.
ALWAYS, NEVER, MOST_FOR_ALWAYS = 0.93, 0.005, 3.5
# A policy that is far from an always rule gets there only by repeating itself. This limits that pull, in nats of KL.
MOST_STRAIN, STRAIN_WEIGHT = 1.2, 10.0
# The weight of staying put, against a miss of one logit in a share. It fades with the root of the samples.
INERTIA = 2.0


@dataclass
class Responses:
    """Unguided samples of one adapter. Settings count from where training left the levers."""

    setting: list[float]
    # For each sample: the setting that it was drawn at, phi, and for each lever the log of its weight along GRID.
    drawn_at: list[list[float]] = field(default_factory=list)
    cells: list[list[bool]] = field(default_factory=list)
    log_weights: list[list[list[float]]] = field(default_factory=list)
    # For each lever, the weights that a pull of 1 adds to it.
    shapes: list[list[float]] = field(default_factory=list)


class Calibration:
    def __init__(self, adapter: AdaptedModel, levers: Sequence[Lever], shop: Workshop) -> None:
        self._adapter, self._levers, self._shop = adapter, levers, shop
        self.forget()

    def __len__(self) -> int:
        return len(self._responses.cells)

    def forget(self) -> None:
        """The samples say nothing about an adapter that has been trained further."""
        self._responses = Responses([0.0] * len(self._levers))

    def sample(self, places: Mapping[Reference, int], rng: np.random.Generator) -> None:
        """Draws so many samples at each place."""
        shop, responses, cells, traces = self._shop, self._responses, [], []
        for place, size in places.items():
            own = replace(place, model=self._adapter)
            rows = shop.write_unguided(own, size, rng)
            cells += shop.cells_of(own, rows)
            for part in shop.in_passes(partial(trace, self._adapter, self._levers, own.prompt.tokens), rows):
                traces += part
        if not responses.shapes:
            shapes = [fit_shape(traces, lever, shop.rules[lever.rule]).tolist() for lever in self._levers]
            responses.shapes = shop.team.agreed(shapes)
        pulls, shaped = GRID - np.array(responses.setting)[:, None], np.array(responses.shapes)
        tables = [log_ratios(each, self._levers, shaped, pulls).round(3).tolist() for each in traces]
        for their_cells, their_tables in shop.team.each((cells, tables)):
            responses.drawn_at += [responses.setting] * len(their_cells)
            responses.cells += map(list, their_cells)
            responses.log_weights += their_tables

    def adjust(self) -> None:
        assert self._adapter.levers
        rules = [self._shop.rules[lever.rule] for lever in self._levers]
        now, drawn_at = np.array(self._responses.setting), np.array(self._responses.drawn_at)
        phi = np.array(self._responses.cells, dtype=float)[:, [lever.rule for lever in self._levers]]
        curves = [CubicSpline(GRID, each, axis=1) for each in np.swapaxes(self._responses.log_weights, 0, 1)]

        def log_weights(setting: Floats) -> Floats:
            return np.sum([curve(at) for curve, at in zip(curves, setting, strict=True)], axis=0)  # type: ignore[no-any-return]

        # Together, the samples come from a mixture of the settings that were tried.
        tried, counts = np.unique(drawn_at, axis=0, return_counts=True)
        log_mixture = logsumexp([log_weights(each) for each in tried], axis=0, b=counts[:, None])
        goals = logit([rule.share if rule.is_ratio else ALWAYS if rule.share else NEVER for rule in rules])

        def misses(setting: Floats) -> Floats:
            weights = normalised(log_weights(setting) - log_mixture)
            strains = [
                max(0, weights @ (curve(at) - curve(0)) - MOST_STRAIN) if rule.share == 1 else 0
                for rule, curve, at in zip(rules, curves, setting, strict=True)
            ]
            gaps = logit((weights @ phi).clip(1e-4, 1 - 1e-4)) - goals
            return np.concatenate(
                [gaps, STRAIN_WEIGHT * np.array(strains), INERTIA * (setting - now) / len(self) ** 0.5]
            )

        lowest, highest = np.array([_range(rule) for rule in rules]).T
        lowest, highest = np.maximum(lowest, tried.min(0) - REACH), np.minimum(highest, tried.max(0) + REACH)
        # After a slider has moved to always or never, the old setting may lie outside the new range.
        bounds = np.minimum(lowest, now - 1e-3), np.maximum(highest, now + 1e-3)
        best = self._shop.team.agreed(least_squares(misses, now, bounds=bounds).x)
        for lever, shape, pull in zip(self._levers, self._responses.shapes, best - now, strict=True):
            self._adapter.levers.pull(lever.index, (pull * np.array(shape)).astype(np.float32))
        self._responses.setting = best.tolist()

    def to_json(self) -> str:
        return json.dumps({"subject": self._subject(), **asdict(self._responses)})

    def reuse(self, saved: str) -> None:
        """Takes over an earlier run's samples, if they are of this very adapter and these features."""
        try:
            fields = json.loads(saved)
            if self._levers and fields.pop("subject") == self._subject():
                self._responses = Responses(**fields)
        except (ValueError, KeyError, TypeError, AttributeError):
            pass  # They only save time.

    def _subject(self) -> dict[str, Any]:
        features = [rule.feature.to_dict() for rule in self._shop.rules]
        levers = [[lever.rule, lever.index] for lever in self._levers]
        return {"adapter": self._adapter.fingerprint(), "features": features, "levers": levers}


def _range(rule: Rule) -> tuple[float, float]:
    return (GRID[0], GRID[-1]) if rule.is_ratio else (0, MOST_FOR_ALWAYS) if rule.share else (GRID[0], 0)
