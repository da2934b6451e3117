"""Rules and example sentences that several test files use."""

from gdc_core.rules.parsing import parse_rule
from gdc_core.rules.rule import Passage

FOOD = [
    "The stew had been simmering since noon.",
    "She buttered the bread and cut the cheese.",
    "Onions hissed in the pan.",
    "They ate the peaches straight from the tin.",
    "The soup needed pepper.",
    "He carved the goose and passed the gravy.",
]
OFFICE = [
    "The meeting ran late again.",
    "She signed the contract and filed the copy.",
    "His manager wanted the figures by Friday.",
    "They moved the desks to the second floor.",
    "The printer needed paper.",
    "He checked the accounts and rang the bank.",
]
EXAMPLES = {"kind": "examples", "like": FOOD, "unlike": OFFICE}


def rule(kind, value, **fields):
    return {"kind": kind, kind: value, **fields}


def marked(given, text, before="", after=""):
    """The highlighted pieces, or None if the rule does not hold."""
    reading = parse_rule(given).feature.read(Passage(text, before, after))
    return [text[start:end] for start, end in reading.spans] if reading.holds else None
