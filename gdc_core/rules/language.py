"""Whether a text is in a language that a word list or a model can read."""

from collections import Counter
from collections.abc import Iterable

import regex

from gdc_core.rules.script import folded_words

ENGLISH_FUNCTION_WORDS = frozenset(
    """a about after all an and any are as at be because been before but by can could did do for from had has have
    he her him his how i if in into is it its me my no nor not of off on onto or our out over shall she should so
    some than that the their them then there these they this those though to under until up upon us was we were
    what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)
# From French, German, Spanish, Italian, Portuguese, Dutch, Polish and the Nordic languages.
_FOREIGN_FUNCTION_WORDS = frozenset(
    """att auf avec che com con dans das de del della der det di ein eine een el elle en er est et het il ist jest
    la las le les los mit nicht nie não och og para pas por que qui se sich sie się um uma un una und une von y
    zu""".split()  # noqa: SIM905
)
# Names such as "Los Angeles" bring in a few.
FOREIGN_WORDS_TO_TELL = 4
_SCRIPTS = {
    name: regex.compile(rf"\p{{{name}}}")
    for name in ("Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Thai", "Hangul")
} | {"Japanese or Chinese": regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")}
# English models know a few hundred stray pieces of other scripts; models trained on one know thousands.
PIECES_TO_KNOW_A_SCRIPT = 1000


def main_script(text: str) -> str:
    if text.isascii():
        return "Latin"
    return max(_SCRIPTS, key=lambda name: len(_SCRIPTS[name].findall(text)))


def known_scripts(pieces: Iterable[str]) -> frozenset[str]:
    """The scripts that a model was trained on, going by its vocabulary."""
    counts = Counter(map(main_script, pieces))
    return frozenset({"Latin"} | {name for name, count in counts.items() if count >= PIECES_TO_KNOW_A_SCRIPT})


def may_be_english(text: str) -> bool:
    words = folded_words(text)
    foreign = sum(word in _FOREIGN_FUNCTION_WORDS for word in words)
    english = sum(word in ENGLISH_FUNCTION_WORDS for word in words)
    return main_script(text) == "Latin" and (foreign < FOREIGN_WORDS_TO_TELL or foreign <= english)
