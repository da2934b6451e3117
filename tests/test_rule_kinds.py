"""Topics, pronouns, forms, patterns, examples and classifiers, and what each does with other languages."""

import pytest
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st

from gdc_core import GdcError, check_text, topic_words
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rule, parse_rules
from gdc_core.rules.rule import Passage
from gdc_core.rules.tone import CLASSIFIER
from gdc_core.rules.topic import built_in_topics
from rule_samples import EXAMPLES, FOOD, OFFICE, marked, rule
from small_models import byte_tokenizer

JAPANESE = "霧の港で狐を見た。「舟は出ますか」と彼女は聞いた。どこへ行くのだろうか。"
FRENCH = "Elle est sortie de la maison, et le vent de la mer soufflait dans les arbres."


@pytest.mark.parametrize(
    ("pronouns", "text", "expected"),
    [
        ("she", "She gave him her coat.", ["She", "her"]),
        ("he", "She gave him her coat.", None),
        ("she", "She saw him.", None),
        ("she", "_She’d_ shelved the herbs.", ["She"]),
        ("they", "The theme was theirs.", ["theirs"]),
        ("he", "The door shut.", None),
    ],
)
def test_pronouns(pronouns, text, expected):
    assert marked(rule("pronouns", pronouns), text) == expected


@pytest.mark.parametrize(
    ("form", "before", "text", "expected"),
    [
        ("dialogue", "", "“Go,” he said, “now.”", ["“Go,”", "“now.”"]),
        ("dialogue", "It began.", ' She said, "It\'s late."', ['"It\'s late."']),
        ("dialogue", "", "‘Don’t take the boys’ coats,’ she said.", ["‘Don’t take the boys’ coats,’"]),
        ("dialogue", "“Wait.", " I am coming,” he said.", ["I am coming,”"]),
        ("dialogue", "“Wait.”", " He stopped.", None),
        ("dialogue", "“Wait.\n\n", "He stopped.", None),
        ("dialogue", "", "“I think so.", ["“I think so."]),
        ("dialogue", "", "She read “Emma” on the boys' bus.", None),
        ("dialogue", "", "“Emma” was a 6\" book, and 'tis lost.", None),
        ("dialogue", "", "彼は「行く」と言った。", ["「行く」"]),
        ("question", "", "He left. Was Mr. Vale in? No.", ["Was Mr. Vale in?"]),
        ("question", "", "He asked, “Is it out?”", ["Is it out?"]),
        ("question", "“Is it", "?” she asked.", ["?"]),
        ("question", "Why?", " What a day it was!", None),
        ("question", "", "舟は出ますか。", ["舟は出ますか。"]),
        ("question", "", "夜は静か。", None),
        ("first_person", "", "I’d lost my way, and the fault was mine.", ["I", "my", "mine"]),
        ("first_person", "", "“I know,” she said.", None),
        ("first_person", "", "“I know,” she told me.", ["me"]),
        ("first_person", "", "The US closed the mine after World War I.", None),
        ("first_person", "He went ho", "me.", None),
    ],
)
def test_forms(form, before, text, expected):
    assert marked(rule("form", form), text, before) == expected


def test_a_pattern_sees_the_candidate_without_its_joining_space():
    assert marked(rule("pattern", r"^\p{Lu}|\d+"), " In 1910.") == ["I", "1910"]
    assert marked(rule("pattern", r"(?=x)"), "x") == []


def test_a_runaway_pattern_is_answered_or_refused():
    assert marked(rule("pattern", "(a+)+$"), "a" * 40 + "!") is None
    with pytest.raises(GdcError, match="simplify"):
        marked(rule("pattern", "(a|aa)+(?:b|\\1c)"), "a" * 200 + "!")


@given(st.text("“”\"'‘’「」 \n.?,Iame she🦊か", max_size=30), st.text('“" .\nhe', max_size=8))
def test_spans_are_ordered_and_inside_the_text(text, before):
    kinds = [rule("form", form) for form in ("dialogue", "question", "first_person")]
    for each in parse_rules([*kinds, rule("pronouns", "she"), rule("pattern", r"\w+")]):
        edges = [0, *(at for span in each.feature.read(Passage(text, before)).spans for at in span), len(text)]
        assert edges == sorted(edges)


def test_built_in_topics_and_an_edited_list():
    assert len(built_in_topics()) >= 12 and all(len(words) >= 30 for words in built_in_topics().values())
    assert marked(rule("topic", "Sea"), "The boats were in.") == ["boats"]
    assert marked(rule("topic", "sea", words=["kelp"]), "The boats were in kelp.") == ["kelp"]


def test_a_topic_of_ones_own_is_widened_to_a_list_that_is_kept_with_the_rule():
    words = topic_words("trains and stations")
    assert words[:2] == ("trains", "stations") and {"railway", "locomotive"} <= set(words) and "and" not in words
    assert parse_rule(rule("topic", "trains and stations")).to_dict()["words"] == list(words)


def test_examples_class_new_sentences_and_report_their_accuracy():
    sentences = check_text("He salted the fish and lit the grill. The clerk stamped each invoice.", [EXAMPLES])
    assert [sentence.met["examples"] for sentence in sentences] == [True, False]
    advice = parse_rule(EXAMPLES).feature.advice()
    assert not advice.is_warning and "accuracy" in advice.text


@pytest.mark.parametrize(
    ("like", "unlike", "warning"),
    [(FOOD[:3], OFFICE, "too few"), (FOOD[:3] + OFFICE[:3], FOOD[3:] + OFFICE[3:], "hard to tell apart")],
)
def test_weak_examples_get_a_warning(like, unlike, warning):
    advice = parse_rule(EXAMPLES | {"like": like, "unlike": unlike}).feature.advice()
    assert advice.is_warning and warning in advice.text


def test_a_classifier_rule_uses_its_label_and_threshold():
    def holds(**fields):
        sentences = check_text(
            "What a fine day. What a foul day.", [{"kind": "classifier", "model": CLASSIFIER, **fields}]
        )
        return [all(sentence.met.values()) for sentence in sentences]

    assert holds(label="POSITIVE") == [True, False]
    assert holds(label="negative", threshold=0) == [True, True]
    with pytest.raises(GdcError, match="no label “joy”, only negative, positive"):
        holds(label="joy")


def test_training_steers_a_classifier_rule_by_the_words_that_it_favours(monkeypatch):
    monkeypatch.setattr("gdc_core.rules.classified.WORDS_NUDGED", 1)
    feature = parse_rule({"kind": "classifier", "model": CLASSIFIER, "label": "negative"}).feature
    pieces = [" lovely", " dreadful", "ing", " table"]
    assert feature.nudge(pieces, True) is None and feature.for_training().to_dict() == feature.to_dict()
    assert [list(feature.for_training().nudge(pieces, holds).logits) for holds in (True, False)] == [
        [0, 2.5, 0, 0],
        [0, -2.5, 0, 0],
    ]


@pytest.mark.parametrize(
    ("labels", "favourite", "tones"),
    [
        (["1 star", "2 stars", "3 stars", "4 stars", "5 stars"], 1, {"negative"}),
        (["Negative", "Neutral", "Positive"], 2, {"positive", "very_positive"}),
        (["NEG", "NEU", "POS"], 1, {"neutral"}),
        (["joy", "anger"], 0, None),
    ],
)
def test_tone_from_a_classifier_of_ones_own(tmp_path, labels, favourite, tones):
    tokenizer = byte_tokenizer()
    config = hf.DistilBertConfig(
        vocab_size=len(tokenizer), dim=8, n_layers=1, n_heads=1, hidden_dim=8, id2label=dict(enumerate(labels))
    )
    model = hf.DistilBertForSequenceClassification(config)
    model.classifier.bias.data[favourite] = 9
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    names = ("very_negative", "negative", "neutral", "positive", "very_positive")
    rules = [rule("tone", name, model=str(tmp_path), name=name) for name in names]
    if tones is None:
        with pytest.raises(GdcError, match="are not tones"):
            check_text("The bus left.", rules)
    else:
        assert {name for name, met in check_text("The bus left.", rules)[0].met.items() if met} == tones


@pytest.mark.parametrize(
    ("given", "marks"),
    [
        (rule("words", ["港"]), [True, False, False]),
        (rule("topic", "港、舟"), [True, True, False]),
        (rule("form", "dialogue"), [False, True, False]),
        (rule("form", "question"), [False, True, True]),
        (rule("pattern", "狐"), [True, False, False]),
    ],
)
def test_rules_that_work_on_japanese(given, marks):
    assert [all(sentence.met.values()) for sentence in check_text(JAPANESE, [given])] == marks


ENGLISH_ONLY = [
    rule("topic", "sea"),
    rule("tone", "neutral"),
    rule("pronouns", "she"),
    rule("form", "first_person"),
    EXAMPLES,
]


@pytest.mark.parametrize("given", [*ENGLISH_ONLY, {"kind": "classifier", "model": CLASSIFIER, "label": "positive"}])
def test_rules_that_say_they_cannot_judge_japanese(given):
    with pytest.raises(GdcError, match="cannot judge this text"):
        check_text(JAPANESE, [given])
    mixed = check_text("She read the line on the card out loud. 霧の港で狐を見た。", [given])
    assert [None in sentence.met.values() for sentence in mixed] == [False, True]


@pytest.mark.parametrize("given", ENGLISH_ONLY)
def test_french_is_not_taken_for_english(given):
    with pytest.raises(GdcError, match="cannot judge this text"):
        check_text(FRENCH, [given])


@pytest.mark.parametrize(
    "given",
    [*ENGLISH_ONLY, rule("pattern", "x"), {"kind": "classifier", "model": "m", "label": "l", "threshold": "70%"}],
)
def test_every_kind_is_read_back_as_it_was_written(given):
    parsed = parse_rules([given])
    assert parse_rules([parsed[0].to_dict()]) == parse_rules(parsed) == parsed


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([rule("pattern", "(")], "not a valid regular expression"),
        ([rule("pattern", "((a{999}){999}){999}")], "repeats"),
        ([rule("pattern", "\bsea")], "single quotes"),
        ([rule("topic", "of the")], "needs a few words"),
        ([rule("form", "sonnet")], "dialogue, question, first_person"),
        ([EXAMPLES | {"like": FOOD[:2]}], "too few examples"),
        ([EXAMPLES | {"like": OFFICE}], "in both"),
        ([{"kind": "classifier", "model": "m"}], "`label` is missing"),
        ([rule("pronouns", "she", share=0.7), rule("pronouns", "he", share=0.5)], "contradict"),
        ([rule("pronouns", "he"), rule("words", "he, him, his, himself", share=0)], "contradict"),
        ([rule("topic", "sea", share=0), rule("words", "boat")], "contradict"),
    ],
)
def test_bad_rules_are_named(rules, message):
    with pytest.raises(GdcError, match=message):
        possible_cells(parse_rules(rules))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "# One\n\nDr. Vale left. “Why?” she asked.\nRoses\nare red",
            ["# One", "Dr. Vale left.", "“Why?” she asked.", "Roses", "are red"],
        ),
        (("x" * 60 + "\n") * 3 + "end. Then\nmore.", [("x" * 60 + "\n") * 3 + "end.", "Then\nmore."]),
        (" \n* * *\n", []),
    ],
)
def test_check_splits_a_text_into_sentences(text, sentences):
    found = check_text(text, [])
    assert [text[each.start : each.start + len(each.text)] for each in found] == sentences
