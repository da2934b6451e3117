"""What released versions stored opens whole. The files in `stored` are never made again: a new format adds a folder."""

import shutil
from pathlib import Path

import pytest

from enumeration import words
from gdc_core import Span, Writer, export_run
from gdc_core.studio.studio import Studio

STORED = Path(__file__).parent / "stored"
RULES = [words("salt", share=0.8)]


@pytest.fixture(params=sorted(folder.name for folder in STORED.glob("format-*")))
def studio(request, home):
    shutil.copytree(STORED / request.param, home, dirs_exist_ok=True)
    studio = Studio(home)
    assert studio.notice is None
    return studio


def test_drafts_snapshots_suggestions_and_rule_sets(studio):
    draft = studio.shelf.open()
    assert (draft["title"], draft["text"]) == ("Tide 港", "# One\n\nThe 🦊 *swam*.")
    assert draft["rules"] == [{"kind": "words", "words": "salt", "share": 0.8, "colour": 0}]
    assert draft["view"] == {"accepted": [[7, 10]], "notes": "Mara is a pianist."}
    [deleted] = [each["id"] for each in studio.shelf.listing() if each["state"] == "deleted"]
    assert studio.shelf.read(deleted)["text"] == "Kept in the bin."
    [early] = [each["id"] for each in studio.snapshots.listing(1) if each["name"] == "Early"]
    assert studio.snapshots.read(early) == {"text": "# One\n\nThe 🦊 ran.", "accepted": [[7, 10]]}
    assert [(each["text"], each["starred"]) for each in studio.history.page(1)] == [
        (" A light.", 0),
        (" A salt sea.", 1),
    ]
    assert studio.history.starred(1).items[0].candidate.spans == [Span("salt", 3, 7)]
    assert studio.rule_sets.saved() == {"Mine": [RULES[0] | {"match": "any", "forms": True}]}


def test_the_batch(studio):
    batch = studio.batches.checked(1)
    assert (batch.brief, batch.template, batch.table) == ("Labels:", "For {Name}:", [{"Name": "Jar", "Price": 2}])
    lines = [(line.text, line.met["salt"], line.locked, line.rejected) for line in batch.all_lines]
    assert lines == [("Sea salt.", True, True, False), ("Plain.", False, False, True)]
    assert studio.batches.store.table_file(1) == ("range.csv", b"Name,Price\nJar,2\n")


def test_the_run_gives_the_same_model_and_can_be_exported_and_built_on(studio, tmp_path):
    run = studio.runs.chosen()
    assert run.name == "Run 1" and run.serves("tests/tiny", run.rules) and run.can_resume
    assert studio.runs.latest_report(run.id).measurements[-1].shares == {"salt": 0.765625}
    writer = Writer(STORED / "model", run.folder)
    writer.read_ahead("a")
    chances = writer._model.decoder.next_logits([()]).softmax(-1)[0].tolist()
    assert chances == pytest.approx([0.0377, 0.0340, 0.0808, 0.7084, 0.0262, 0.0159, 0.0251, 0.0718], abs=1e-3)
    export_run(run.folder, tmp_path / "run.zip")
    later = writer.train("a", [words("salt", share=0.5)], tmp_path / "later", None, 16, length=3, start_from=run.folder)
    assert later.reused_samples
