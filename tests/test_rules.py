"""Matching, tone, rules files and contradictions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from enumeration import words
from gdc_core import GdcError, Rule, Words
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rule, parse_rules
from gdc_core.rules.rule import Passage, prepare_rules
from rule_samples import marked

CLEAN_FILE = """[[rule]]
name = "café"
kind = "words"
words = ["lighthouse", "harbour wall"]
share = 0.5

[[rule]]
kind = "tone"
tone = "positive"
"""


def tone(name, share=1):
    return {"kind": "tone", "tone": name, "share": share}


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        (words("art", "heart pound*"), "a party", None),
        (words("heart pound*"), "her Heart\n pounding", ["Heart\n pounding"]),
        (words("heart pound*"), "her heart. Pounding", None),
        (words("don't"), "I don’t", ["don’t"]),
        (words("Paris"), "a Parisian", None),
        (words("she"), "She shelved it; _she_ said she’d go", ["She", "she", "she"]),
        (words("best"), "best-selling", ["best"]),
        (words("港"), "霧の港で", ["港"]),
        (words("café"), "CAFE\u0301", ["CAFE\u0301"]),
        (words("sea", "sea salt"), "🦊 the sea salt <3", ["sea salt"]),
        (words("run", "mouse"), "mice ran", ["mice", "ran"]),
        (words("run", forms=False), "she ran", None),
        (words("rose"), "the sun will rise", None),
        (words("Morlock"), "the Morlocks", ["Morlocks"]),
        (words("—"), "no—yes", ["—"]),
        (words("sea", "salt", match="all"), "the sea, the sea", None),
        (words("sea", "salt", match="all"), "salt sea", ["salt", "sea"]),
    ],
)
def test_words(rule, text, expected):
    assert marked(rule, text) == expected


def test_words_are_read_across_the_join_but_the_draft_is_not_blamed():
    assert marked(words("moonlight"), "light fell", before="The moon") == ["light"]
    assert marked(words("moon light"), " moon ", after="light") == ["moon "]
    assert marked(words("light"), "light fell", before="The moon") is None
    assert marked(words("moon"), " rose", before="The moon", after=" moon") is None


def test_a_pasted_list_is_enforced_to_its_last_entry():
    separators = ["\n", ",", ";", "、", "\r\n\r\n"]
    pasted = "".join(f"word{number}{separators[number % 5]}" for number in range(2000))
    rule = {"kind": "words", "words": pasted}
    assert len(parse_rule(rule).feature.words) == 2000
    assert marked(rule, "a word1999.") == ["word1999"]


@given(st.text(), st.text(), st.sampled_from(["sea salt", "SEA\n\tSalt", "ｓｅａ salts"]))
def test_a_phrase_is_found_in_any_surroundings(head, tail, phrase):
    text = f"{head} {phrase} {tail}"
    spans = Words(("sea salt",)).read(Passage(text)).spans
    assert (len(head) + 1, len(head) + 1 + len(phrase)) in spans
    assert all(0 <= start < end <= len(text) for start, end in spans)


@pytest.mark.parametrize(
    ("text", "tones"),
    [
        ("The bus left at six.", {"neutral"}),
        ("He opened the door and went into the hall.", {"neutral"}),
        ("She was glad to be home.", {"positive"}),
        ("It was a wonderful, joyful day, and she loved every minute.", {"positive", "very_positive"}),
        ("It was a horrible, cruel day, and she hated every minute.", {"negative", "very_negative"}),
    ],
)
def test_tone(text, tones):
    names = ["very_negative", "negative", "neutral", "positive", "very_positive"]
    assert {name for name in names if marked(tone(name), text) is not None} == tones


def test_tone_marks_the_words_that_carry_it_and_refuses_japanese():
    assert marked(tone("positive"), "A lovely morning—she smiled.") == ["lovely", "smiled"]
    with pytest.raises(GdcError, match="English"):
        prepare_rules(parse_rules([tone("neutral")]), "霧の港で狐を見た。")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN_FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN_FILE.encode("utf-16"),
        CLEAN_FILE.replace("positive", "Positive").replace("0.5", '"50%"').encode(),
    ],
)
def test_a_rules_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "rules.toml").write_bytes(saved)
    expected = parse_rules([words("lighthouse", "harbour wall", share=0.5, name="café"), tone("positive")])
    assert parse_rules(tmp_path / "rules.toml") == expected
    assert parse_rules([rule.to_dict() for rule in expected]) == parse_rules(expected) == expected


def test_a_rules_file_is_never_misread_as_a_code_page(tmp_path):
    path = tmp_path / "rules.toml"
    for name in ("Rane 👩‍🔧 ✅", "✨✨", "港", "—"):
        path.write_text(CLEAN_FILE.replace("café", name), encoding="utf-8")
        assert parse_rules(path)[0].name == name
    path.write_text(CLEAN_FILE, encoding="cp1252")
    with pytest.raises(GdcError, match="save it as UTF-8"):
        parse_rules(path)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([words("sea", share=50)], "`share` is 50; it must be a number from 0 to 1"),
        ([words("sea", share=float("nan"))], "`share` is nan"),
        ([Rule(Words(("sea",)), share=2)], "`share` is 2"),
        ([words("sea"), words()], "Rule 2: `words` is empty"),
        ([words("sea", shares=0.5)], "no field `shares`"),
        ([words("*ing")], "can only end a stem"),
        ([words(*map(str, range(20_001)))], "limit is 20,000"),
        ([tone("jolly")], "`tone` is “jolly”"),
        ([{"words": ["sea"]}], "`kind` is missing"),
        ([words("a", name="x"), words("b", name="x")], "Two rules are named “x”"),
        ("no-such-rules.toml", "Cannot read the rules file no-such-rules.toml"),
    ],
)
def test_bad_rules_are_named(rules, message):
    with pytest.raises(GdcError, match=message):
        parse_rules(rules)


@pytest.mark.parametrize(
    "clash",
    [
        [words("sea"), words("Sea", share=0)],
        [words("sea salt", share=0.5), words("salt", share=0.2)],
        [words("pounded"), words("pound*", share=0)],
        [words("sea", "salt"), words("sea", share=0), words("salt", share=0)],
        [words("sea"), words("salt"), words("sea", "salt", match="all", share=0)],
        [tone("positive", 0.7), tone("negative", 0.5)],
        [tone("very_positive"), tone("positive", 0)],
    ],
)
def test_contradictions_name_their_rules_and_no_others(clash):
    rules = parse_rules([words("bystander", share=0.5), *clash])
    with pytest.raises(GdcError, match="contradict") as raised:
        possible_cells(rules)
    assert [f"“{rule.name}”" in str(raised.value) for rule in rules] == [False] + [True] * len(clash)


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ([words("sea", "salt"), words("sea", share=0)], 1),
        ([words("pound*"), words("pound", share=0)], 1),
        ([tone("positive", 0.5), tone("negative", 0.5)], 3),
    ],
)
def test_rules_that_only_look_contradictory(rules, count):
    assert len(possible_cells(parse_rules(rules))) == count
