"""Apart from `download` so that callers can name these types without loading the hub client."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Download:
    model: str
    done_bytes: int
    total_bytes: int


OnDownload = Callable[[Download], None]
