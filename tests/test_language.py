"""The Japanese catalogue keeps up with the English that it translates."""

import json
import re

from catalogue import STATIC, page_texts, python_wordings

JAPANESE = json.loads((STATIC / "ja.json").read_text(encoding="utf-8"))


def test_every_text_on_the_page_is_translated_with_the_same_blanks():
    assert set(JAPANESE["page"]) == page_texts()
    for english, japanese in JAPANESE["page"].items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", japanese))


def test_every_translated_message_is_still_worded_so():
    assert set(JAPANESE["messages"]) - python_wordings() == set()
    for english, japanese in JAPANESE["messages"].items():
        assert all(1 <= int(index) <= english.count("{}") for index in re.findall(r"\{(\d)t?\}", japanese))
