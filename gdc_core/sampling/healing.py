"""Finishes a half-typed word.

The model has hardly ever seen " gard" + "en", only " garden". So the prompt gives back the end of the word,
and the first token must write it again.
"""

from dataclasses import replace

import numpy as np
import regex

from gdc_core.rules.inflections import is_in_dictionary
from gdc_core.rules.language import ENGLISH_FUNCTION_WORDS
from gdc_core.rules.script import LETTER
from gdc_core.sampling.prompt import Prompt
from gdc_core.sampling.reference import Reference

# The model knows "Maradona" better than "Mara", but the writer knows who is in the story.
ODDS_AGAINST_A_NAME = 200
_LAST_WORD = regex.compile(r"(?r)(?:^| |(?<=[\n\"“(—]))\p{Latin}{1,30}\Z")


def healed(reference: Reference) -> Prompt:
    """The prompt as it is, unless its last word is unknown and the model thinks that it goes on."""
    prompt, vocabulary = reference.prompt, reference.model.vocabulary
    last = _LAST_WORD.search(prompt.before)
    if last is None or _is_known(last[0].strip(), prompt.before[: last.start()]):
        return prompt
    typed = last[0]
    lead = "a" if typed.startswith(" ") else "\n"
    # One way to go on for each place at which the typed letters can be split.
    heads = vocabulary.encode_after(lead, [typed[:at] for at in range(len(typed) + 1)])
    context = prompt.tokens[: -len(heads[-1])]
    if context + heads[-1] != prompt.tokens:
        return prompt
    context = context or (() if vocabulary.start_token is None else (vocabulary.start_token,))
    if not context:
        return prompt
    splits = [(head, typed[at:]) for at, head in enumerate(heads) if head or not at]
    plain = replace(reference, prompt=Prompt(context), temperature=1, min_p=0)
    chances = np.exp(plain.log_probabilities([head for head, _ in splits]))
    table = plain.next_probabilities([head for head, _ in splits])
    patterns = [f"^{regex.escape(rest)}{LETTER}" for _, rest in splits]
    going_on = np.array([row[vocabulary.matching(each)].sum() for row, each in zip(table, patterns, strict=True)])
    may_be_new_name = typed.lstrip()[0].isupper() and typed not in prompt.before[: last.start()]
    if chances @ going_on <= chances[-1] * (1 - going_on[-1]) * (ODDS_AGAINST_A_NAME if may_be_new_name else 1):
        return prompt
    best = int((chances * going_on).argmax())
    return replace(prompt, tokens=context + splits[best][0], first_token=patterns[best], retyped=splits[best][1])


def _is_known(word: str, earlier: str) -> bool:
    lower = word.lower()
    return lower in ENGLISH_FUNCTION_WORDS or is_in_dictionary(lower) or bool(regex.search(rf"\b{word}\b", earlier))
