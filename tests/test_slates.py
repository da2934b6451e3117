"""What `Writer.suggest` shows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enumeration import words
from gdc_core import GdcError, Stopped, Words, Writer
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.sampling.quotas import draw_quotas, plan_cells
from gdc_core.sampling.spellings import spell
from gdc_core.sampling.variety import TWIN_OVERLAP, Variety
from gdc_core.studio import writer as writer_module
from gdc_core.target.moments import cell_shares
from rule_samples import EXAMPLES, rule
from small_models import END, save_sentencepiece_model

SCENE = "The funeral was over by noon. Mara walked home alone through the rain, and the house was cold."
LINES = [f" {who} saw the {what}." for who in ("Ann", "Bo", "Cy", "Di", "Ed", "Flo") for what in ("sea", "hill")]


def texts(slate):
    return {candidate.text for candidate in slate.candidates}


def count(slate, name):
    return sum(candidate.met[name] for candidate in slate.candidates)


@pytest.fixture
def frames(monkeypatch):
    monkeypatch.setattr(writer_module, "FRAME_SECONDS", -1)
    return []


@settings(max_examples=40)
@given(st.lists(st.integers(0, 20), min_size=1, max_size=4), st.integers(1, 40), st.integers(0, 99))
def test_quotas_are_met_exactly_and_round_each_share(twentieths, n, seed):
    rules = parse_rules([words(f"w{index}", share=share / 20) for index, share in enumerate(twentieths)])
    cells, rng = possible_cells(rules), np.random.default_rng(seed)
    quotas = draw_quotas(rules, cells, n, rng)
    counts = plan_cells(cells, quotas, n, cell_shares(rules, cells), rng.integers(3, size=len(cells)), [1] * len(cells))
    assert counts.sum() == n and counts.min() >= 0
    assert list(counts @ np.array(cells)) == list(quotas)
    assert np.abs(quotas - n * np.array(twentieths) / 20).max() < 1


def test_half_of_five_is_two_or_three_and_half_over_many_slates():
    rules = parse_rules([{"kind": "tone", "tone": tone, "share": 0.5} for tone in ("positive", "negative")])
    cells, rng = possible_cells(rules), np.random.default_rng(0)
    quotas = np.array([draw_quotas(rules[:1], [(False,), (True,)], 5, rng) for _ in range(200)])
    assert set(quotas.flat) == {2, 3} and quotas.mean() == pytest.approx(2.5, abs=0.1)
    assert all(sorted(draw_quotas(rules, cells, 5, rng)) in ([2, 2], [2, 3]) for _ in range(20))


@pytest.mark.parametrize(
    ("draft", "said", "shown"),
    [
        ("It began.", " Dr. Vale left. “I don’t th", " Dr. Vale left."),
        ("It began.", " He asked, “Is the tide out?” Then she", " He asked, “Is the tide out?”"),
        ("It began.", " “Is it?” she asked. No", " “Is it?” she asked."),
        ("It began.", " It cost 3.50 at J. Bell’s. So", " It cost 3.50 at J. Bell’s."),
        ("It began.", f" Sleep well.{END}Stocks rose", " Sleep well."),
        ("It began.\n\n", " Night fell.\nSo", "Night fell."),
        ("I think we", "’ll stay.", "’ll stay."),
        ("She unlocked the ", " door. So", "door."),
        ("夜。", "霧の港で🦊を見た。それ", "霧の港で🦊を見た。"),
        ("Roses are red\nThe sea is grey\n", "And so to bed\nAt end", "And so to bed"),
    ],
)
def test_ends_and_joins(saying, frames, draft, said, shown):
    assert texts(saying(said).suggest(draft, n=1, on_frame=frames.append)) == {shown}
    assert frames and not any("\ufffd" in text for frame in frames for text in texts(frame))


def test_a_candidate_is_kept_apart_from_the_word_after_the_cursor(saying):
    assert texts(saying(" It rained.").suggest("🦊 ran. ", n=1, after="Night fell.")) == {"It rained. "}
    assert texts(saying(" It rained.").suggest("🦊 ran.", n=1, after=" Night fell.")) == {" It rained."}


def test_length_limits(saying):
    writer = saying(" Go. Now. So", " We all went home at last. So", " She sat down. So")
    assert texts(writer.suggest("It began.", n=3, seed=0, min_words=3, max_words=4)) == {
        " Go. Now. So",
        " She sat down.",
    }
    assert texts(writer.suggest("It began.", n=3, seed=0, max_chars=5)) == {" Go."}


def test_a_banned_word_is_in_no_frame(saying, frames):
    writer = saying(
        " The MOONLIGHT fell.", " “Moonlight,” he said.", "light fell.", " Her heart\npounded.", " A party."
    )
    ban = words("moonlight", "art", "heart pound*", share=0, name="ban")
    slate = writer.suggest("In moonlight, the moon", [ban], n=2, seed=0, on_frame=frames.append)
    assert texts(slate) == {" A party."}
    assert "Only 1 of 2" in slate.shortfall and "avoid “ban”" in slate.shortfall
    shown = {text.lower() for frame in frames for text in texts(frame)}
    assert " a " in shown and not any("light" in text or "pound" in text for text in shown)


def test_loops_echoes_and_twins_are_not_shown(saying):
    writer = saying(
        " She smiled. He smiled. She smiled.",
        " The door shut.",
        " A bell bell.",
        " It rained.",
        " It rained!",
        " IT RAINED.",
    )
    slate = writer.suggest("We left. The door shut.", n=3, seed=0, length="paragraph")
    assert [text.lower()[:-1] for text in texts(slate)] == [" it rained"]


def test_a_paragraph_that_runs_on_ends_with_a_sentence(saying, monkeypatch):
    monkeypatch.setattr("gdc_core.sampling.endings.LONG_PARAGRAPH_BYTES", 20)
    writer = saying(" It rained. Dr. Lune came up the long hill. Nobody let him in. He waited.\n\nAt dawn")
    for fewest, last_word in ((None, "hill."), (11, "in.")):
        [text] = texts(writer.suggest("We left.", n=1, seed=0, length="paragraph", min_words=fewest))
        assert text.startswith(" It rained.") and text.endswith(last_word)


@given(st.lists(st.sets(st.sampled_from(["a", "bb", "cc", "ddd", "eee", "ffff", "g", "h"]), min_size=1), max_size=12))
def test_a_text_is_admitted_unless_it_shares_most_words_with_an_earlier_one(word_sets):
    variety, admitted = Variety(""), []
    for used in word_sets:
        is_new = all(len(used & other) < TWIN_OVERLAP * len(used | other) for other in admitted)
        assert variety.admit(" ".join(sorted(used)), same_opening=99) == is_new
        admitted += [used] * is_new


def test_a_form_that_belongs_to_another_word_too_is_not_placed(real_writer):
    vocabulary = real_writer.base.vocabulary
    starts = spell(vocabulary, Words(("roses", "mouse"))).starts(vocabulary.encode("the"))
    spelled = {vocabulary.decode(each.tokens) for each in starts.spellings}
    assert {" roses", " mice"} <= spelled and " rose" not in spelled


def test_an_english_model_says_that_it_does_not_suit_japanese(real_writer):
    assert "does not suit Japanese" in real_writer.suggest("霧の港で狐を見た。", n=1, seed=0, length=6).notices[0]
    assert real_writer.suggest(SCENE, n=1, seed=0, length=2).notices == []


def test_a_rule_that_cannot_be_met_is_named_and_nothing_pads_the_slate(saying):
    rules = [rule("function", str.isupper, share=0.5), words("moon", share=0)]
    slate = saying(*LINES).suggest("It began.", rules, n=4, seed=0)
    assert len(slate.candidates) == 2 and count(slate, "isupper") == 0
    assert "meet “isupper”" in slate.shortfall and "moon" not in slate.shortfall


def test_narration_inside_a_speech_is_given_up_at_once_unless_the_model_closes_it(saying):
    rules, steps = [rule("form", "dialogue", share=0.5)], []
    slate = saying(" now.”", " home.”").suggest("“Go", rules, n=2, seed=0, checkpoint=lambda: steps.append(1))
    assert len(slate.candidates) == count(slate, "dialogue") == 1 and "inside a speech" in slate.shortfall
    assert len(steps) < 40
    closing = saying(" now.”", ",” he said.").suggest("“Go", rules, n=2, seed=0)
    assert texts(closing) == {" now.”", ",” he said."}


def test_a_banned_pattern_is_in_no_frame(saying, frames):
    ban = rule("pattern", r"\w+ly\b", share=0)
    slate = saying(" She slowly sat down.", " He ran.").suggest("It began.", [ban], n=2, seed=0, on_frame=frames.append)
    shown = {text for frame in frames for text in texts(frame)}
    assert texts(slate) == {" He ran."} and " She " in shown and not any("slowly" in text for text in shown)


@pytest.mark.parametrize(
    "given",
    [rule("topic", "sea"), rule("pronouns", "they"), rule("form", "question"), rule("pattern", r"\d"), EXAMPLES],
)
def test_real_model_meets_each_kind_of_rule(real_writer, given):
    slate = real_writer.suggest(SCENE, [given | {"name": "rule", "share": 0.5}], n=4, seed=0)
    assert slate.shortfall is None and count(slate, "rule") == 2


def test_the_model_reads_the_text_before_the_cursor_as_text(saying):
    writer = saying(" Yes.")
    wrapped = "It was a long line that some program had wrapped at about seventy\r\ncolumns wide. "
    writer.suggest("Filler. " * 100_000 + wrapped * 9 + END, n=1, notes="A ghost story.")
    context, vocabulary = writer.base.decoder.context, writer.base.vocabulary
    assert len(context) <= 1024 and vocabulary.end_tokens.isdisjoint(context)
    assert vocabulary.decode(context).startswith("A ghost story.\n\n")
    assert vocabulary.decode(context).endswith(f"seventy columns wide. {END}")


def test_asking_again_gives_new_ones_and_a_slider_deals_from_the_pool(saying):
    writer = saying(*LINES)
    first = writer.suggest("It began.", [words("sea", share=0.5)], n=4)
    assert count(first, "sea") == 2
    calls = writer.base.decoder.calls
    moved = writer.suggest("It began.", [words("sea", share=1)], n=2, keep_shown=True)
    assert count(moved, "sea") == 2 and texts(moved) <= texts(first)
    assert writer.base.decoder.calls == calls
    assert texts(writer.suggest("It began.", [words("sea", share=0.5)], n=4)).isdisjoint(texts(first))


def test_a_python_function_is_a_feature(saying):
    seen = []

    def seaside(text):
        seen.append(text)
        return "sea" in text

    writer = saying(*LINES)
    slate = writer.suggest("It began.", [{"kind": "function", "function": seaside, "share": 0.25}], n=4, seed=0)
    assert count(slate, "seaside") == sum("sea" in text for text in texts(slate)) == 1
    assert texts(slate) <= set(seen)


def test_stopping_returns_only_finished_candidates(saying):
    writer = saying(" No.", " It went on for a good while longer.")

    def checkpoint():
        if writer.base.decoder.calls >= 10:
            raise Stopped

    slate = writer.suggest("It began.", n=8, seed=0, checkpoint=checkpoint)
    assert texts(slate) == {" No."} and "stopped" in slate.shortfall


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"n": 10_001},
        {"length": "page"},
        {"temperature": 0},
        {"min_p": 1},
        {"seed": -1},
        {"max_words": 0},
    ],
)
def test_bad_arguments_are_named(tiny_writer, options):
    with pytest.raises(GdcError, match=f"`{next(iter(options))}` is"):
        tiny_writer.suggest("a", **options)


def test_a_sentencepiece_model_keeps_its_spaces(tmp_path):
    writer = Writer(save_sentencepiece_model(tmp_path))
    vocabulary = writer.base.vocabulary
    assert vocabulary.decode(vocabulary.encode_after("the", [" garden"])[0]) == " garden"
    slate = writer.suggest("She unlocked the door and", [words("garden")], n=2, seed=0, length=2)
    assert [[c.text[span.start : span.end] for span in c.spans] for c in slate.candidates] == [["garden"]] * 2
    assert all(" garden" in text for text in texts(slate))


def test_real_model_meets_two_ratios_a_tone_and_a_ban(real_writer):
    rules = [
        words("garden", share=0.5),
        {"kind": "tone", "tone": "positive", "share": 1 / 3},
        words("she", "was", share=0, name="ban"),
    ]
    slate = real_writer.suggest(SCENE, rules, seed=0)
    assert slate.shortfall is None and len(texts(slate)) == 6
    assert [count(slate, name) for name in ("garden", "positive", "ban")] == [3, 2, 0]
    for candidate in slate.candidates:
        marked = [candidate.text[span.start : span.end] for span in candidate.spans if span.rule == "garden"]
        assert bool(marked) == candidate.met["garden"] and all(word.lower().startswith("garden") for word in marked)


def test_real_model_repeats_itself_for_a_seed_whatever_the_trailing_space(real_writer):
    first = real_writer.suggest("She unlocked the", seed=1)
    spaced = real_writer.suggest("She unlocked the ", seed=1)
    assert [" " + candidate.text for candidate in spaced.candidates] == [c.text for c in first.candidates]
    assert real_writer.suggest("She unlocked the", seed=1) == first != real_writer.suggest("She unlocked the", seed=2)


def test_a_slate_written_ahead_needs_no_model_and_leaves_a_slider_its_cards(saying):
    lines = [
        f" {a}{b} {b}{a}{a} {a}{b}{b}{b}{end}."
        for a in "BCDFGH"
        for b, end in zip("jklmnp", ["", " sea"] * 3, strict=True)
    ]
    writer, rules = saying(*lines), [words("sea", share=0.5)]
    first = writer.suggest("It rained.", rules, n=4).candidates
    writer.write_ahead()
    calls = writer.base.decoder.calls
    assert writer.suggest("It rained.", rules, n=4, keep_shown=True).candidates == first
    second = writer.suggest("It rained.", rules, n=4).candidates
    assert writer.base.decoder.calls == calls
    assert len({each.text for each in first + second}) == 8 and sum(each.met["sea"] for each in second) == 2
