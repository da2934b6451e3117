"""The feeling that English words carry, from the VADER lexicon."""

from functools import cache
from typing import Any

import regex
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from gdc_core.rules.script import fold

CLEAR_VALENCE = 1.0
# The lexicon was rated for social media. In a story these mostly name a thing, or do a job of grammar.
_PLAIN_IN_PROSE = """alert certain certainly clear clearly credit dear definitely easily energy fine focused friend
friends god grant hand heart hearts interest intelligence kind lay lie lies like matter matters natural no number okay
original parties party play played playing plays please pretty ready safety save security share shared shares
significant solid solution solutions spirit spirits straight substantial sure surely true truly value values
want well wish yeah yes"""


def valence(word: str) -> float:
    """From -4 to 4, and 0 for a word with no clear feeling."""
    value: float = _analyzer().lexicon.get(fold(word), 0.0)
    return value if abs(value) >= CLEAR_VALENCE else 0.0


def lexicon_score(text: str) -> float:
    """From -1 to 1, allowing for negation and emphasis."""
    # VADER splits at white space and knows only straight quotes.
    plain = regex.sub(r"[—–“”\"_*…]|--", " ", text).replace("’", "'").replace("‘", " ")
    return float(_analyzer().polarity_scores(plain)["compound"])


@cache
def _analyzer() -> Any:
    analyzer = SentimentIntensityAnalyzer()
    for word in _PLAIN_IN_PROSE.split():
        analyzer.lexicon.pop(word, None)
    return analyzer
