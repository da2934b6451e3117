"""What a run reports as it goes, and keeps in run.json. It holds none of the draft."""

from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT_VERSION = 1


@dataclass(frozen=True)
class StepPoint:
    """From one batch of guided samples, before the policy has trained on them."""

    samples: int
    seconds: float
    fit: str
    lambdas: dict[str, float]
    effective_size: float
    # KL(p‖pi) in nats; None where the fit failed.
    kl_to_target: float | None
    proposal_replaced: bool


@dataclass(frozen=True)
class Measurement:
    """From fresh, unguided samples of the adapter at the end of the draft."""

    samples: int
    seconds: float
    size: int
    shares: dict[str, float]
    # KL(pi‖a) in nats.
    drift: float


@dataclass
class Run:
    model: str
    rules: list[dict[str, Any]]
    method: str
    length: str | int
    seed: int
    folder: str
    samples: int = 0
    seconds: float = 0.0
    # The part of the budget that is used, from 0 to 1.
    progress: float = 0.0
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
        return any(step.proposal_replaced for step in self.steps)

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["folder"]  # Run folders get moved and shared.
        curves = {name: fields.pop(name) for name in ("steps", "measurements")}
        return {
            "format": FORMAT_VERSION,
            **fields,
            "learned": self.learned,
            "lambda": self.lambdas,
            "curves": curves,
        }
