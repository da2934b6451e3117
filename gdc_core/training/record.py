"""What a run reports as it goes, and keeps in run.json. It holds none of the draft."""

import json
import math
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

FORMAT_VERSION = 1
# Intervals are 95%.
Z = 1.96


@dataclass(frozen=True)
class StepPoint:
    """From one batch, before the policy has trained on it."""

    samples: int
    seconds: float
    fit: str
    lambdas: dict[str, float]
    effective_size: float
    # KL(p‖pi) in nats; None where the policy was not judged, or the fit failed.
    kl_to_target: float | None
    proposal_replaced: bool


@dataclass(frozen=True)
class Measurement:
    """From fresh, unguided samples of the adapter, at the end of the draft and at other places in it."""

    samples: int
    seconds: float
    size: int
    shares: dict[str, float]
    # KL(pi‖a) in nats.
    drift: float
    drift_margin: float = 0.0
    # The part of a sample's word pairs that no other sample at its place has.
    variety: float | None = None
    variety_margin: float = 0.0

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: wilson(share, self.size) for name, share in self.shares.items()}


def wilson(share: float, size: int) -> tuple[float, float]:
    centre = share + Z**2 / (2 * size)
    margin = Z * math.sqrt(share * (1 - share) / size + (Z / (2 * size)) ** 2)
    return max(0.0, (centre - margin) / (1 + Z**2 / size)), min(1.0, (centre + margin) / (1 + Z**2 / size))


@dataclass
class Run:
    model: str
    rules: list[dict[str, Any]]
    method: str
    length: str | int
    seed: int
    folder: str
    name: str = ""
    effort: str = "thorough"
    # Drawn to fit the adapter. Those that only measure it do not count.
    samples: int = 0
    # Of those, the ones that set the levers; and others, taken over from an earlier run.
    calibrating_samples: int = 0
    reused_samples: int = 0
    seconds: float = 0.0
    # From 0 to 1.
    progress: float = 0.0
    # Rounds that brought no gain, and whether there were enough of them to end training before its limit.
    stalls: int = 0
    settled: bool = False
    stopped: bool = False
    steps: list[StepPoint] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)

    @property
    def lambdas(self) -> dict[str, float]:
        """Lambda is fitted for each context; this is the mean over the later half of them."""
        fits = [step.lambdas for step in self.steps[len(self.steps) // 2 :] if step.lambdas]
        return {name: sum(fit[name] for fit in fits) / len(fits) for name in (fits[0] if fits else ())}

    @property
    def learned(self) -> bool:
        """Whether the kept adapter differs from the one that the run began with."""
        was_calibrated = bool(self.calibrating_samples or self.reused_samples)
        return was_calibrated or any(step.proposal_replaced for step in self.steps)

    @property
    def helped(self) -> bool:
        """Whether the model's own shares came nearer to their targets, by more than chance would bring them."""
        if not self.learned or len(self.measurements) < 2:
            return False
        first, last = self.measurements[0], self.measurements[-1]
        gain = variance = 0.0
        for rule in self.rules:
            before, after = first.shares[rule["name"]], last.shares[rule["name"]]
            gain += abs(before - rule["share"]) - abs(after - rule["share"])
            variance += before * (1 - before) / first.size + after * (1 - after) / last.size
        return gain > math.sqrt(variance)

    def to_dict(self) -> dict[str, Any]:
        plain = asdict(self)
        del plain["folder"]  # Run folders get moved and shared.
        curves = {name: plain.pop(name) for name in ("steps", "measurements")}
        for point, measurement in zip(curves["measurements"], self.measurements, strict=True):
            point["intervals"] = measurement.intervals
        derived = {"learned": self.learned, "helped": self.helped, "lambda": self.lambdas}
        return {"format": FORMAT_VERSION, **plain, **derived, "curves": curves}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=1)

    @classmethod
    def from_dict(cls, saved: dict[str, Any], folder: str) -> Self:
        def known(kind: Any, given: dict[str, Any]) -> dict[str, Any]:
            return {each.name: given[each.name] for each in fields(kind) if each.name in given}

        steps = [StepPoint(**known(StepPoint, each)) for each in saved["curves"]["steps"]]
        measurements = [Measurement(**known(Measurement, each)) for each in saved["curves"]["measurements"]]
        return cls(**known(cls, saved), folder=folder, steps=steps, measurements=measurements)
