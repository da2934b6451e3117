"""English inflections."""

from functools import lru_cache

import lemminflect

SHORTEST_GUESS = 4


@lru_cache(maxsize=2**16)
def inflections(word: str) -> frozenset[str]:
    """`word`, which is in lower case, and its other forms.

    A word that has its own dictionary entry is not traced further back: "rose" gives "roses", not "rise".
    """
    lemmas = _lemmas(word)
    forms = {word}
    for lemma in {word} if word in lemmas else lemmas:
        forms.update(form for found in lemminflect.getAllInflections(lemma).values() for form in found)
    # Names and invented words take a plural. Short ones do not: "the" must not find "thes".
    if not lemmas and len(word) >= SHORTEST_GUESS and word.isascii() and word.isalpha():
        forms.add(word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s"))
    return frozenset(forms)


def is_in_dictionary(word: str) -> bool:
    """Nouns, verbs, adjectives and adverbs, in lower case and in any form."""
    return bool(lemminflect.getAllLemmas(word))


def is_headword(word: str) -> bool:
    """A noun, verb or adjective as a dictionary would list it."""
    lemmas = lemminflect.getAllLemmas(word)
    return any(word in lemmas.get(kind, ()) for kind in ("NOUN", "VERB", "ADJ"))


def unmistakable_inflections(word: str) -> list[str]:
    """Leaves out forms that also belong to another word: asked for "roses", the model would write "she rose"."""
    forms = inflections(word)
    return [form for form in sorted(forms) if form == word or _lemmas(form) <= forms]


def _lemmas(word: str) -> set[str]:
    return {lemma for found in lemminflect.getAllLemmas(word).values() for lemma in found}
