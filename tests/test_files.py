"""Opening drafts and exporting candidates."""

import csv
import html
import io
import json
import re
from zipfile import ZipFile

import docx
import mammoth
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gdc_core import Candidate, GdcError, Slate, Span, export_slate
from gdc_core.studio.drafts import convert_draft, draft_from_bytes, draft_to_bytes, open_draft
from gdc_core.studio.emphasis import Styled, read_runs, write_runs
from gdc_core.studio.export import Export, exporter

ENGLISH = "“It’s late,” said Renée — and the café’s lamps went out one by one.\n\nShe walked home along the quay.\n"
JAPANESE = "ある日の暮れ方、霧の港で一匹の狐を見た。\n狐は何も言わずに、暗い海の方へ歩いていった。\n"


def slate_of(*texts, name="sea"):
    candidates = [Candidate(text, {name: True}, [Span(name, 0, 1)]) for text in texts]
    return Slate(candidates, wanted={name: len(texts)}, source={"model": "m", "seed": 0})


def exported(suffix, slate):
    return exporter(suffix)(Export.of_slate(slate))


def csv_rows(slate):
    return list(csv.DictReader(io.StringIO(exported(".csv", slate).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH, "utf-8"),
        (ENGLISH, "utf-8-sig"),
        (ENGLISH, "utf-16"),
        (ENGLISH, "cp1252"),
        (JAPANESE, "cp932"),
        ("", "ascii"),
    ],
)
def test_a_draft_opens_the_same_however_it_was_saved(text, encoding):
    assert draft_from_bytes(text.replace("\n", "\r\n").encode(encoding), "draft.txt") == text


def test_a_word_file_opens_with_its_changes_accepted():
    body = (
        '<w:p><w:r><w:t xml:space="preserve">The </w:t></w:r><w:del><w:r><w:delText>old</w:delText></w:r></w:del>'
        "<w:ins><w:r><w:t>new</w:t></w:r></w:ins><w:r><w:br/><w:t>sea</w:t></w:r></w:p><w:p><w:r><w:t>End</w:t></w:r></w:p>"
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    assert draft_from_bytes(data.getvalue(), "Draft.DOCX") == "The new\nsea\n\nEnd"


def test_footnotes_are_kept_at_the_end():
    def part(name, content):
        return f'<w:{name} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{content}</w:{name}>'

    data, cited = io.BytesIO(), '<w:r><w:t>Tide.</w:t><w:footnoteReference w:id="7"/></w:r>'
    with ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", part("document", f"<w:body><w:p>{cited}</w:p></w:body>"))
        note = '<w:footnote w:id="7"><w:p><w:r><w:rPr><w:i/></w:rPr><w:t>Neap</w:t></w:r></w:p></w:footnote>'
        archive.writestr("word/footnotes.xml", part("footnotes", note))
    assert draft_from_bytes(data.getvalue(), "a.docx") == "Tide.[^1]\n\n[^1]: *Neap*"


def word_file(*paragraphs):
    file, data = docx.Document(), io.BytesIO()
    for style, *runs in paragraphs:
        paragraph = file.add_paragraph(style=style)
        for text, italic in runs:
            paragraph.add_run(text).italic = italic
    file.save(data)
    return data.getvalue()


def as_word_shows(data):
    """Each paragraph's style, its text, and its letters in italics."""
    return [
        (each.style.name, each.text, [c for run in each.runs if run.italic for c in run.text if c.isalpha()])
        for each in docx.Document(io.BytesIO(data)).paragraphs
    ]


def test_headings_and_italics_survive_opening_and_saving():
    original = word_file(
        ("Heading 2", ("The ", False), ("Tide", True)),
        ("Normal", ("She ", False), ("kn", True), ("ew ", True), ("it.\n\tF***, 2 * 3.", False)),
        ("Normal", ("* * *", False)),
        ("Normal", ("# 1 is *starred*", False)),
        ("Normal", ("彼は", False), ("「港」", True), ("と言った。", False)),
    )
    text = draft_from_bytes(original, "a.docx")
    assert text.split("\n\n") == [
        "## The *Tide*",
        "She *knew* it.\n\tF***, 2 * 3.",
        "* * *",
        r"\# 1 is \*starred\*",
        "彼は「*港*」と言った。",
    ]
    assert as_word_shows(draft_to_bytes(text, ".docx")) == as_word_shows(original)


@given(st.lists(st.tuples(st.text("ab港 *_\\#“,<&\t\n", max_size=6), st.booleans()), max_size=5))
def test_any_paragraph_keeps_its_text_and_italic_letters(runs):
    runs = [Styled(*run) for run in runs]
    found, given = (
        [(c, run.italic and c.isalpha()) for run in each for c in run.text]
        for each in (read_runs(write_runs(runs)), runs)
    )
    assert found == given


@pytest.mark.parametrize(("text", "encoding"), [(ENGLISH, "cp1252"), (ENGLISH, "utf-8-sig"), (JAPANESE, "cp932")])
def test_text_is_converted_character_for_character_and_never_over_itself(tmp_path, text, encoding):
    text = text.replace("\n", " _ \r\n") + "\t*\n\n\n"
    (tmp_path / "in.txt").write_bytes(text.encode(encoding))
    convert_draft(tmp_path / "in.txt", tmp_path / "out.md")
    assert (tmp_path / "out.md").read_bytes() == text.encode()
    (tmp_path / "link.txt").symlink_to("in.txt")
    for target, cause in (("link.txt", "the input itself"), ("out.pdf", "must end in")):
        with pytest.raises(GdcError, match=cause):
            convert_draft(tmp_path / "in.txt", tmp_path / target)
    assert (tmp_path / "in.txt").read_bytes() == text.encode(encoding)


def test_files_that_are_no_drafts_are_named(tmp_path):
    for name, data, cause in [("a.docx", b"text", "Word document"), ("a.rtf", b"{\\rtf1 a}", "save it as")]:
        with pytest.raises(GdcError, match=cause):
            draft_from_bytes(data, name)
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(GdcError, match="limit of 32 MB"):
        open_draft(tmp_path / "huge.txt")


def test_csv_keeps_a_cell_whole_and_never_makes_a_formula(tmp_path):
    awkward, formulas = 'Crème, "extra" rich\n抹茶 🍵', ["=1+1", "+20% softer", " - he said", "@mara"]
    slate = slate_of(awkward, *formulas, name="=rule")
    assert [row["text"] for row in csv_rows(slate)] == [awkward, *(f"'{text}" for text in formulas)]
    assert list(csv_rows(slate)[0]) == ["text", "'=rule", "model", "seed"]
    export_slate(slate, tmp_path / "new" / "slate.CSV")
    assert [path.read_bytes()[:3] for path in (tmp_path / "new").iterdir()] == [b"\xef\xbb\xbf"]


AWKWARD = ['Crème, "extra" rich\n抹茶 🍵', "=1+1", "{=1+1}", "- he said", "1. <img src=x> *a* [b](c) &amp; \\", "x"]


def test_a_workbook_keeps_text_as_text_with_its_highlights():
    data = io.BytesIO(exported(".xlsx", slate_of(*AWKWARD, name="{=rule}")))
    header, *rows = openpyxl.load_workbook(data, rich_text=True).worksheets[0].iter_rows()
    assert [cell.value for cell in header] == ["text", "{=rule}", "model", "seed"]
    assert [(str(row[0].value), row[1].value) for row in rows] == [(text, 1) for text in AWKWARD]
    assert all(cell.data_type != "f" for row in (header, *rows) for cell in row)
    assert (rows[0][0].value[0].text, rows[0][0].value[0].font.b) == ("C", True)


def test_a_word_file_has_each_text_with_its_highlight():
    data = exported(".docx", slate_of(*AWKWARD, "a\x1bb"))
    assert [text for _, text, _ in as_word_shows(data)][::2] == [*AWKWARD, "a b", "Model: m. Seed: 0."]
    assert "<mark>C</mark>" in mammoth.convert_to_html(io.BytesIO(data), style_map="highlight => mark").value


@pytest.mark.parametrize("is_marked", [True, False])
def test_markdown_renders_as_the_text_itself(is_marked):
    slate = slate_of(*AWKWARD) if is_marked else Slate([Candidate(text, {}, []) for text in AWKWARD])
    items = re.findall(r"<li>(.*?)(?:<br>✓ sea)?</li>", MarkdownIt().render(exported(".md", slate).decode()))
    assert all(item.startswith("<mark>") == is_marked and "<img" not in item for item in items)
    assert [html.unescape(re.sub("</?mark>", "", item).replace("<br>", "\n")) for item in items] == AWKWARD


def test_plain_text_has_a_line_for_each_candidate():
    assert exported(".txt", slate_of(" One.\n\nTwo.", "三")).decode() == "One. Two.\n三\n"


def test_a_rule_named_text_does_not_hide_the_text():
    assert csv_rows(slate_of("Hello", name="text"))[0] == {
        "text": "Hello",
        "rule: text": "1",
        "model": "m",
        "seed": "0",
    }


@given(st.lists(st.text(min_size=1), max_size=4))
def test_json_lines_and_dicts_round_trip(texts):
    slate = slate_of(*texts)
    lines = [json.loads(line) for line in exported(".jsonl", slate).splitlines()]
    assert [line["text"] for line in lines] == texts
    assert all(line["spans"] == [{"rule": "sea", "start": 0, "end": 1}] for line in lines)
    assert Slate.from_dict(json.loads(json.dumps(slate.to_dict()))) == slate
