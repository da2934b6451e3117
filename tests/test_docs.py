"""The manual's examples run."""

import re
from pathlib import Path

from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.topic import built_in_topics

DOCS = Path(__file__).parent.parent / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example("reference.md", "python"), names)
    assert sum(candidate.met["lighthouse"] for candidate in names["slate"].candidates) == 2
    assert names["writer"].adapter.name == "my-run" and (tmp_path / "suggestions.csv").exists()


def test_the_rules_page(tmp_path):
    (tmp_path / "rules.toml").write_text(example("rules.md", "toml"))
    assert [rule.share for rule in parse_rules(tmp_path / "rules.toml")] == [0.5, 0, 1]
    assert all(f"`{name}`" in (DOCS / "rules.md").read_text(encoding="utf-8") for name in built_in_topics())


def test_the_batch_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example("batches.md", "python"), names)
    assert sum(line.met["she"] for line in names["batch"].lines) == 6 and (tmp_path / "lines.xlsx").exists()
