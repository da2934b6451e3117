"""Everything that the running app holds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import RuleSource, parse_rules
from gdc_core.studio.database import Database
from gdc_core.studio.engine import Engine
from gdc_core.studio.jobs import TrainingJobs
from gdc_core.studio.runs import Runs
from gdc_core.studio.shelf import Shelf
from gdc_models.errors import GdcError


class Studio:
    def __init__(self, home: Path) -> None:
        self._database = Database(home)
        self.shelf = Shelf(self._database)
        self.runs = Runs(self._database)
        self.jobs = TrainingJobs(self._database)
        self.engine = Engine(self.jobs.giving_way)

    def open_model(self, model: str | None = None) -> None:
        """Without a name, the model last chosen on the page, or else the default."""
        self.engine.load(model or self._database.setting("model"))

    def choose_model(self, model: str) -> None:
        """Remembered only once it has loaded. An empty name returns to the default."""
        self.engine.load(model or None, lambda: self._database.set_setting("model", model or None))

    def ask(self, tab: str, text: str, rules: RuleSource, **options: Any) -> None:
        parsed = parse_rules(rules)
        possible_cells(parsed)  # Refuses a contradiction at once, even while the model is loading.
        self.engine.ask(tab, text, self._adapter_for(parsed), rules=parsed, **options)

    def read_ahead(self, text: str, rules: RuleSource) -> None:
        self.engine.read_ahead(text, self._adapter_for(rules))

    def train(self, text: str, rules: RuleSource, length: str | int, max_seconds: float) -> int:
        status = self.engine.status
        if status.model is None or status.loading:
            raise GdcError(status.error or "The model is still loading; train once it is ready.")
        return self.jobs.start(status.model, text, rules, length, max_seconds)

    def _adapter_for(self, rules: RuleSource) -> Callable[[str], Path | None]:
        parsed, chosen = parse_rules(rules), self.runs.chosen()
        return lambda model: chosen.folder if chosen and chosen.serves(model, parsed) else None
