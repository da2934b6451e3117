"""The pool that unseeded requests share, so that "more" gives new candidates and a slider deals the old ones again."""

from collections.abc import Callable, Sequence

from gdc_core.rules.rule import Rule
from gdc_core.sampling.dealer import Dealer
from gdc_core.sampling.pool import Pool
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.slate import Slate
from gdc_models.decoder import Checkpoint


class Stock:
    def __init__(self) -> None:
        self._pool: tuple[object, Pool] | None = None
        self._shown: set[int] = set()
        self._next_dealer: Callable[[], Dealer] | None = None

    def pool_for(self, reference: Reference, rules: Sequence[Rule], keep_shown: bool) -> Pool:
        features = [rule.feature for rule in rules]
        if self._pool is None or self._pool[0] != (reference, features):
            self._pool, self._shown = ((reference, features), Pool(reference, features)), set()
        self._next_dealer, pool = None, self._pool[1]
        if not keep_shown:
            pool.retire(self._shown)
            self._shown = set()
        return pool

    def dealt(self, slate: Slate, another_dealer: Callable[[], Dealer]) -> None:
        self._shown |= {candidate.id for candidate in slate.candidates}
        self._next_dealer = None if slate.shortfall else another_dealer

    def write_ahead(self, checkpoint: Checkpoint) -> None:
        """Fills the pool for one more slate like the last. What is finished stays, even if it is stopped."""
        if not (self._pool and self._next_dealer):
            return
        with self._pool[1].without(self._shown):
            for _ in self._next_dealer().fill(checkpoint):
                pass
