"""Laws that hold for any text: of spans, joins and round trips."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from enumeration import words
from gdc_core import Batch, Line, Span, check_text, export_batch, import_lines
from gdc_core.files import line_endings, plain_newlines
from gdc_core.rules.parsing import entries_in_file, parse_rules, rules_file
from gdc_core.sampling.prompt import Prompt
from gdc_core.sampling.quotes import QuoteStyle
from gdc_core.sampling.slate import marked_pieces

PIECES = [
    "sea",
    "Sea",
    "seal",
    "salt",
    "港",
    "🦊",
    "é",
    " ",
    "  ",
    "\n",
    "\n\n",
    ".",
    "?",
    ",",
    '"',
    "“",
    "”",
    "'",
    "*",
    "=",
]
prose = st.lists(st.sampled_from(PIECES), max_size=24).map("".join)


@given(prose)
def test_checked_sentences_are_slices_in_order_that_leave_out_no_word(text):
    sentences, end = check_text(text, [words("sea", forms=False)]), 0
    for sentence in sentences:
        assert not any(map(str.isalpha, text[end : sentence.start])) and end <= sentence.start
        assert text[sentence.start : (end := sentence.start + len(sentence.text))] == sentence.text
        assert all(sentence.text[span.start : span.end].lower() == "sea" for span in sentence.spans)
        assert sentence.met["sea"] == bool(sentence.spans)
    assert not any(map(str.isalpha, text[end:]))


@given(prose, st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9))))
def test_marking_changes_no_text_and_marks_just_the_spans(text, ranges):
    pieces = marked_pieces(text, [Span("rule", start, start + length) for start, length in ranges])
    assert "".join(piece for piece, _ in pieces) == text
    marks = [is_marked for piece, is_marked in pieces for _ in piece]
    assert marks == [any(start <= at < start + length for start, length in ranges) for at in range(len(text))]


@given(prose, prose, prose)
def test_a_join_keeps_every_word_doubles_no_space_and_glues_nothing_to_what_follows(before, written, after):
    prompt = Prompt((0,), before, after, quotes=QuoteStyle.of(before))
    text = prompt.closed(prompt.joined(written))
    assert list(filter(str.isalpha, text)) == list(filter(str.isalpha, written))
    assert not (text.startswith("  ") or (before.endswith(" ") and text.startswith(" ")))
    assert not (text[-1:].isalpha() and after[:1] in ("s", "S", "é"))


entries = st.lists(st.sampled_from(["sea", "港", "it’s", 'a "b"', "well, well", "pound*", "C:\\new", "🦊"]), min_size=1)


@given(st.lists(st.tuples(entries, st.floats(0, 1), st.booleans()), min_size=1, max_size=4))
def test_rules_come_back_from_their_file(described):
    rules = parse_rules([words(*listed, share=share, forms=forms) for listed, share, forms in described])
    assert parse_rules(entries_in_file(rules_file(rules), "rules.toml")) == rules


@settings(max_examples=40)
@given(st.lists(st.tuples(prose, st.booleans()), min_size=1, max_size=4), st.sampled_from([".csv", ".xlsx", ".jsonl"]))
def test_a_batch_comes_back_from_its_export(described, suffix):
    lines = [Line(text.strip() or "sea", locked=locked) for text, locked in described]
    batch, again = (Batch("Lines:", [words("sea", share=0.5)], 4, all_lines=each) for each in (lines, []))
    with TemporaryDirectory() as folder:
        export_batch(batch, Path(folder, f"lines{suffix}"))
        import_lines(again, Path(folder, f"lines{suffix}"))
    assert [(each.text, each.locked, each.met) for each in again.lines] == [
        (each.text, each.locked, each.met) for each in lines
    ]


@given(st.lists(st.sampled_from(["a", "\n", "\r\n", "\r"])).map("".join))
def test_line_endings_can_be_put_back(text):
    usual, others = line_endings(text)
    *lines, last = plain_newlines(text).split("\n")
    assert "".join(line + others.get(index, usual) for index, line in enumerate(lines)) + last == text
