"""Every English text that the page can show, read from the source."""

import ast
import re
from html.parser import HTMLParser
from pathlib import Path

from gdc_core.studio.rule_sets import starters

CHECKOUT = Path(__file__).parent.parent
STATIC = CHECKOUT / "ui/gdc_ui/static"
PACKAGES = ("gdc_core", "models/gdc_models", "ui/gdc_ui")


class _Markup(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.texts = set()
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.texts |= {value for name, value in attributes if name in ("aria-label", "placeholder", "title")}

    def handle_data(self, data):
        self.texts.add(data.strip())


def page_texts():
    texts = {each[field] for each in starters()["set"] for field in ("name", "about")}
    for file in STATIC.glob("*.html"):
        texts |= _Markup(file.read_text(encoding="utf-8")).texts
    for file in STATIC.rglob("*.js"):
        if file.name != "codemirror.js":
            texts |= set(re.findall(r'(?<![\w.`])t\("([^"]+)"', file.read_text(encoding="utf-8")))
    # Names of keys and formats are the same in every language.
    same = r"(Ctrl|Alt)\+\S+|Tab|Esc|Escape|GDC Writer|Word|Excel|CSV|Markdown|JSON Lines|English"
    return {text for text in texts if re.search("[a-z]{2}", text) and not re.fullmatch(same, text)}


def _wording(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def python_wordings():
    """Each string in the source, with `{}` for what varies."""
    files = (file for package in PACKAGES for file in (CHECKOUT / package).rglob("*.py"))
    return {_wording(node) for file in files for node in ast.walk(ast.parse(file.read_bytes()))} - {None}
