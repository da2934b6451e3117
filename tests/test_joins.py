"""How a candidate fits the text on either side of the cursor."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdc_core.rules.script import fold
from gdc_core.sampling.quotes import QuoteStyle
from rule_samples import rule


def texts(slate):
    return [candidate.text for candidate in slate.candidates]


@pytest.mark.parametrize(
    ("draft", "said", "shown"),
    [
        ("“Go,” he said.", " \"It's 'late'—\" she began.", " “It’s ‘late’—” she began."),
        ("It wasn’t.", " He left 'em, 'cause of the '90s.", " He left ’em, ’cause of the ’90s."),
        ("It wasn’t. “Go", ' on," he said.', " on,” he said."),
        ('"Go," he said.', " “It’s late.”", ' "It\'s late."'),
        ("He left.\n\n", "\n\n Night fell.", "Night fell."),
        ("He left.", "\n\n\n\nNight fell.", "\n\nNight fell."),
        ("He left.", " \xa0 “It's late.”", " “It's late.”"),
    ],
)
def test_candidates_use_the_drafts_quotes_and_spacing(saying, draft, said, shown):
    assert texts(saying(said).suggest(draft, n=1)) == [shown]


@given(st.text("\"'“”‘’ a—.\n"), st.sampled_from(["“a’", "\"a'", "a"]))
def test_restyling_changes_nothing_but_the_style_of_quotes(text, draft):
    styled = QuoteStyle.of(draft).applied(text, " ")
    assert list(map(fold, styled)) == list(map(fold, text))
    assert not set(styled) & set({"“a’": "\"'", "\"a'": "“”‘’", "a": ""}[draft])


@pytest.mark.parametrize(
    ("draft", "word"),
    [
        ("They rowed out to the lighth", "lighthouse"),
        ("She went out to pick roses in the gard", "garden"),
        ("It was raining, so he opened his umbrel", "umbrella"),
    ],
)
def test_a_half_typed_word_is_finished(real_writer, draft, word):
    slate = real_writer.suggest(draft, n=3, seed=0, length=6)
    assert [word in draft + text for text in texts(slate)] == [True] * 3


@pytest.mark.parametrize("draft", ["He had never met anyone like Mara", "It was a", "She unlocked the"])
def test_a_whole_word_is_left_alone(real_writer, draft):
    assert not any(text[0].isalpha() for text in texts(real_writer.suggest(draft, n=3, seed=0, length=4)))


def test_candidates_that_lead_into_what_follows_are_preferred(saying):
    writer = saying(" Ann ran. Night fell.", " Cy hid. Day broke.")
    for after, best in ((" Night fell.", " Ann ran."), (" Day broke.", " Cy hid.")):
        chosen = [texts(writer.suggest("It began.", n=1, seed=seed, after=after)) for seed in range(20)]
        assert chosen.count([best]) >= 17


def test_in_mid_sentence_a_candidate_stops_where_the_sentence_can_go_on(saying):
    writer = saying(" old green door and went in. So")
    assert texts(writer.suggest("She opened the", n=1, after=" and went in.")) == [" old green door"]
    assert texts(writer.suggest("She opened the ", [rule("words", "green")], n=1, after="door.")) == ["old green "]
