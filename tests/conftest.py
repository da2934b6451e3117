import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from gdc_core import Writer
from running_app import RunningApp
from small_models import QUICK_MODEL, REAL_MODEL, ScriptedDecoder, byte_tokenizer, piece_tokenizer, save_model
from tab import Tab

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GDC_WRITER_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GDC_WRITER_MODEL", raising=False)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("tiny"), piece_tokenizer())


@pytest.fixture(scope="session")
def byte_folder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("bytes"), byte_tokenizer())


@pytest.fixture
def tiny_writer(tiny_folder):
    return Writer(tiny_folder)


@pytest.fixture
def tiny(tiny_writer):
    return tiny_writer.base


@pytest.fixture
def gentle_guides(monkeypatch):
    """The random model often writes non-words such as " salta", which guides all but rule out.

    The weights are right for any factor, and a mild one lets a test see those texts in thousands of samples
    instead of millions.
    """
    monkeypatch.setattr("gdc_core.sampling.guide.UNLIKELY", 0.3)


@pytest.fixture
def saying(byte_folder):
    """Makes a writer whose model says the given lines, a byte at a time."""

    def make(*lines):
        writer = Writer(byte_folder)
        writer.base.decoder = ScriptedDecoder(writer.base.vocabulary, lines)
        return writer

    return make


@pytest.fixture(scope="session")
def real_writer():
    return Writer(REAL_MODEL)


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("GDC_TEST_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        missing("No Chromium: install it, or set GDC_TEST_BROWSER, to run the browser tests")
    return path


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="session")
def axe_script():
    path = Path(__file__).parent / "browser_tools/node_modules/axe-core/axe.min.js"
    if not path.is_file():
        missing("No axe-core: with Node installed, `make test` fetches it")
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def context(browser):
    """Shared for its cache, which makes a page load several times faster."""
    return browser.new_context(viewport={"width": 1360, "height": 900}, locale="en-GB")


@pytest.fixture
def open_tab(context):
    tabs = []

    def open_tab(app):
        tabs.append(Tab(context, app.url))
        return tabs[-1]

    yield open_tab
    for page in context.pages:
        page.evaluate("localStorage.clear()")
        page.close()
    context.set_offline(False)
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture(scope="session")
def real_app(tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("shared-home"), QUICK_MODEL) as app:
        yield app


@pytest.fixture
def tab(open_tab, real_app):
    """On a new draft, in an app that tests share."""
    return open_tab(real_app).new_draft()
