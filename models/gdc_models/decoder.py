"""What the rest of the product asks of a language model: the logits that follow paths from one context."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from gdc_models.tokens import Tokens

if TYPE_CHECKING:
    from torch import Tensor

# Called between model steps. It may wait, or raise `Stopped`.
Checkpoint = Callable[[], None]


def never_stop() -> None:
    """The checkpoint of work that nobody can interrupt."""


class Decoder(Protocol):
    def read(self, context: Tokens, checkpoint: Checkpoint = never_stop) -> None:
        """Makes `context` the start of every path, and forgets earlier paths."""

    def next_logits(self, paths: Sequence[Tokens]) -> "Tensor":
        """[paths, vocabulary]. A path that extends an earlier one by a token costs one token."""

    def forget(self) -> None:
        """Drops the cached context, which is stale once the weights have changed."""

    def score(self, context: Tokens, paths: Sequence[Tokens]) -> "Tensor":
        """The logits before each token of each path, in order: [tokens, vocabulary], differentiable."""
