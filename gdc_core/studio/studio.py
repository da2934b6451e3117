"""Everything that the running app holds."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gdc_core.files import clear_staging
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import RuleSource, parse_rules
from gdc_core.rules.rule import ModelFeature, Rule
from gdc_core.rules.topic import built_in_words, topic_words
from gdc_core.studio.backup import write_backup
from gdc_core.studio.batch_jobs import BatchJobs
from gdc_core.studio.batch_store import BatchStore
from gdc_core.studio.checking import Sentence, check_text
from gdc_core.studio.engine import AdapterChoice, Engine
from gdc_core.studio.history import History
from gdc_core.studio.jobs import TrainingJobs
from gdc_core.studio.notices import Insight, insights
from gdc_core.studio.rule_sets import RuleSets
from gdc_core.studio.runs import Runs
from gdc_core.studio.shelf import Shelf
from gdc_core.studio.snapshots import Snapshots
from gdc_core.studio.spare import Spare, open_store
from gdc_models.decoder import Checkpoint
from gdc_models.errors import GdcError, Stopped

if TYPE_CHECKING:
    from gdc_core.studio.comparing import Comparison
    from gdc_core.studio.writer import Writer

T = TypeVar("T")


class Studio:
    def __init__(self, home: Path) -> None:
        clear_staging(home)
        self._database, self.notice = open_store(home)
        self._spare = Spare(self._database)
        self.has_a_page = threading.Event()
        self.shelf = Shelf(self._database)
        self.snapshots = Snapshots(self._database)
        self.history = History(self._database)
        self.rule_sets = RuleSets(self._database)
        self.runs = Runs(self._database)
        self.jobs = TrainingJobs(self._database)
        self.engine = Engine(self.jobs.giving_way)
        self.batches = BatchJobs(BatchStore(self._database), self.engine, self.jobs, self._adapter_for)
        threading.Thread(target=self._spare.follow, name="spare", daemon=True).start()

    def close(self) -> None:
        self.jobs.close()
        self._spare.refresh()

    def erase_draft(self, id: int) -> None:
        self.shelf.erase(id)
        self._spare.refresh()

    def open_model(self, model: str | None = None) -> None:
        """Without a name, the model last chosen on the page, or else the default."""
        self.engine.load(model or self._database.setting("model"))
        self.batches.resume()

    def choose_model(self, model: str) -> None:
        """Remembered only once it has loaded. An empty name returns to the default."""
        self.engine.load(model or None, lambda: self._database.set_setting("model", model or None))

    def ask(self, tab: str, text: str, rules: RuleSource, **options: Any) -> None:
        parsed = parse_rules(rules)
        possible_cells(parsed)  # Refuses a contradiction at once, even while the model is loading.
        self.engine.ask(tab, text, self._adapter_for(parsed), rules=parsed, **options)

    def read_ahead(self, text: str, rules: RuleSource, notes: str) -> None:
        # The request that follows will report any error.
        self.engine.when_idle(
            lambda writer, stop: writer.read_ahead(text, notes, stop), self._adapter_for(rules), pressing=True
        )

    def write_ahead(self, rules: RuleSource) -> None:
        """Only a guess at what the writer will want, so it takes no time from a job."""
        if not (self.jobs.is_busy or self.batches.is_busy):
            self.engine.when_idle(
                lambda writer, stop: writer.write_ahead(stop), self._adapter_for(rules), pressing=False
            )

    def inspect(self, text: str, rules: RuleSource, length: str, notes: str) -> list[Insight] | None:
        """None if the model is busy with something that matters more."""
        parsed = parse_rules(rules)
        # Waiting behind a request would put this ahead of the next slate, which the writer wants sooner.
        if self.engine.status.loading or self.engine.is_answering:
            return None
        with suppress(Stopped):
            return self.engine.when_idle(
                lambda writer, stop: insights(writer, text, parsed, length, notes, stop),
                self._adapter_for(parsed),
                # Two tabs that each gave way to the other would never finish.
                pressing=False,
            ).result()
        return None

    def check(self, text: str, rules: Sequence[Rule]) -> list[Sentence]:
        if not any(isinstance(rule.feature, ModelFeature) for rule in rules):
            return check_text(text, rules)
        return self.engine.run(lambda: check_text(text, rules, on_download=self.engine.note_download)).result()

    def topic_words(self, topic: str) -> tuple[str, ...]:
        listed = built_in_words(topic)
        return listed or self.engine.run(lambda: topic_words(topic, self.engine.note_download)).result()

    def train(
        self, text: str, rules: RuleSource, length: str | int, effort: str, seconds: float, draft: int | None
    ) -> int:
        status = self.engine.status
        if status.model is None or status.loading:
            raise GdcError(status.error or "The model is still loading; train once it is ready.")
        return self.jobs.start(status.model, text, rules, length, seconds, effort, draft)

    def compare(self, id: int, text: str, length: str) -> "Comparison":
        run = self.runs.get(id)
        return self._at_once(
            lambda writer, stop: writer.compare(text, run.rules, length=length, checkpoint=stop),
            lambda model: run.folder,
        )

    def context(self, text: str, rules: RuleSource, notes: str, length: str) -> tuple[str, int]:
        """What the model reads, and in how many tokens."""

        def read(writer: "Writer", stop: Checkpoint) -> tuple[str, int]:
            tokens = writer.context(text, notes, length)
            return writer.base.vocabulary.decode(tokens), len(tokens)

        return self._at_once(read, self._adapter_for(rules))

    def back_up(self, target: Path) -> None:
        write_backup(self._database, target)

    def _at_once(self, action: Callable[["Writer", Checkpoint], T], adapter: AdapterChoice) -> T:
        if self.engine.status.loading:
            raise GdcError("The model is still loading; try again once it is ready.")
        try:
            return self.engine.when_idle(action, adapter, pressing=True).result()
        except Stopped:
            raise GdcError("The model was needed for something else; try again.") from None

    def _adapter_for(self, rules: RuleSource) -> AdapterChoice:
        parsed, chosen = parse_rules(rules), self.runs.chosen()
        return lambda model: chosen.folder if chosen and chosen.serves(model, parsed) else None
