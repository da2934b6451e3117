"""The fields of each kind of rule, and their limits."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import regex

from gdc_core.rules.classified import Classified
from gdc_core.rules.examples import FEWEST_EXAMPLES, Examples
from gdc_core.rules.form import FORMS
from gdc_core.rules.pattern import Pattern
from gdc_core.rules.pronouns import PRONOUNS, Pronouns
from gdc_core.rules.rule import Feature, Function
from gdc_core.rules.script import UNIT
from gdc_core.rules.tone import CLASSIFIER, LEVELS, Tone
from gdc_core.rules.topic import Topic, topic_words
from gdc_core.rules.words import Words, split_entries
from gdc_models.errors import GdcError

MAX_ENTRIES = 20_000
MAX_ALL_OF = 12
MAX_ENTRY_CHARACTERS = 200
MAX_EXAMPLES = 1000
MAX_EXAMPLE_CHARACTERS = 2000


class Fields:
    """A rule as it was written. Each field is taken once, so that those left over can be refused."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.left = {str(key).strip().lower(): value for key, value in given.items()}

    def take(self, name: str, default: Any = None) -> Any:
        return self.left.pop(name, default)

    def text(self, name: str, default: str | None = None) -> str:
        value = self.take(name) or default
        if not isinstance(value, str):
            raise GdcError(f"`{name}` is missing." if value is None else f"`{name}` must be a text, in quotes.")
        return value

    def texts(self, name: str) -> str | list[str]:
        """A list, or one pasted text."""
        value = self.take(name, ())
        if isinstance(value, str):
            return value
        if not isinstance(value, list | tuple) or not all(isinstance(entry, str) for entry in value):
            raise GdcError(f"`{name}` must be a list, with each entry in quotes.")
        return list(value)

    def choice(self, name: str, options: Collection[str], default: Any = None) -> str:
        value = self.take(name, default)
        choice: str = regex.sub(r"[\s-]+", "_", str(value).strip().lower())
        if choice not in options:
            given = "is missing" if value is None else f"is “{value}”"
            raise GdcError(f"`{name}` {given}; it must be one of {', '.join(options)}.")
        return choice

    def fraction(self, name: str, default: float) -> float:
        value = self.take(name, default)
        text = str(value).strip().replace(",", ".")
        try:
            fraction = float(text.rstrip("%％")) / (100 if text.endswith(("%", "％")) else 1)
            if 0 <= fraction <= 1:
                return fraction
        except ValueError:
            pass
        raise GdcError(f'`{name}` is {value}; it must be a number from 0 to 1, or a percentage such as "50%".')


def _checked(words: tuple[str, ...], match: str) -> tuple[str, ...]:
    limit = MAX_ENTRIES if match == "any" else MAX_ALL_OF
    if not words:
        raise GdcError("`words` is empty; give at least one word or phrase.")
    if len(words) > limit:
        raise GdcError(f'`words` has {len(words):,} entries; with match = "{match}" the limit is {limit:,}.')
    for entry in words:
        if len(entry) > MAX_ENTRY_CHARACTERS:
            raise GdcError(f"“{entry[:40]}…” is longer than {MAX_ENTRY_CHARACTERS} characters.")
        if not UNIT.search(entry) or regex.search(r"(?<![\p{L}\p{N}\p{M}])\*|\*\w", entry):
            raise GdcError(f"“{entry}” is not a word or phrase; `*` can only end a stem, as in “pound*”.")
    return words


def _words(fields: Fields) -> Words:
    match = fields.choice("match", ("any", "all"), "any")
    words = _checked(split_entries(fields.texts("words")), match)
    return Words(words, match, fields.choice("forms", ("true", "false"), True) == "true")


def _topic(fields: Fields) -> Topic:
    if isinstance(fields.left.get("topic"), list | tuple):
        fields.left["topic"] = ", ".join(fields.texts("topic"))
    topic = " ".join(fields.text("topic").split())
    return Topic(_checked(split_entries(fields.texts("words")) or topic_words(topic), "any"), topic=topic)


def _examples(fields: Fields) -> Examples:
    like, unlike = (_sentences(name, fields.texts(name)) for name in ("like", "unlike"))
    if both := set(like) & set(unlike):
        raise GdcError(f"“{min(both)}” is in both `like` and `unlike`.")
    return Examples(like, unlike)


def _sentences(name: str, given: str | list[str]) -> tuple[str, ...]:
    sentences = split_entries(given.splitlines() if isinstance(given, str) else given)
    if len(sentences) < FEWEST_EXAMPLES:
        raise GdcError(f"`{name}` has too few examples ({len(sentences)}); give at least {FEWEST_EXAMPLES}.")
    if len(sentences) > MAX_EXAMPLES or max(map(len, sentences)) > MAX_EXAMPLE_CHARACTERS:
        raise GdcError(f"`{name}` takes up to {MAX_EXAMPLES:,} examples of {MAX_EXAMPLE_CHARACTERS:,} characters.")
    return sentences


def _classifier(fields: Fields) -> Classified:
    return Classified(fields.text("model").strip(), fields.text("label").strip(), fields.fraction("threshold", 0.5))


def _function(fields: Fields) -> Feature:
    function = fields.take("function")
    if isinstance(function, Feature):
        return function
    if not callable(function):
        raise GdcError("`function` must be a Python function from a text to true or false.")
    return Function(function)


KINDS: dict[str, Callable[[Fields], Feature]] = {
    "words": _words,
    "topic": _topic,
    "tone": lambda fields: Tone(fields.choice("tone", LEVELS), fields.text("model", CLASSIFIER).strip()),
    "pronouns": lambda fields: Pronouns(fields.choice("pronouns", PRONOUNS)),
    "form": lambda fields: FORMS[fields.choice("form", FORMS)],
    "pattern": lambda fields: Pattern(fields.text("pattern")),
    "examples": _examples,
    "classifier": _classifier,
    "function": _function,
}
