"""What counts as a word, in scripts with and without spaces."""

import unicodedata
from functools import lru_cache

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# A character that carries a word on. Each character of a script without spaces is a word of its own.
LETTER = rf"(?:(?!{UNSPACED})[\p{{L}}\p{{N}}\p{{M}}\u00ad])"
WORD = regex.compile(rf"{LETTER}+|{UNSPACED}\p{{M}}*")
# Words and single marks. Markdown's emphasis marks are passed over, like white space.
UNIT = regex.compile(rf"{WORD.pattern}|[^\s_*]")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‐": "-", "\u00ad": None})


@lru_cache(maxsize=2**16)
def fold(unit: str) -> str:
    """Erases differences of case, width, composition and quote style."""
    return unicodedata.normalize("NFKC", unit).casefold().translate(_PLAIN)


def folded_words(text: str) -> tuple[str, ...]:
    return tuple(map(fold, WORD.findall(text)))
