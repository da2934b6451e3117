"""One browser tab on the running app, used as a writer would."""

from pathlib import Path

from playwright.sync_api import expect

SCENE = "The funeral was over by noon. Mara walked home alone through the rain."
HOSTILE = "${1+1} {{x}} <img src=x> C:\\users"
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


class Tab:
    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.keys = self.page.keyboard
        # Any script error, and any request to another origin.
        self.faults = []
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", lambda r: r.url.startswith((url.split("/?")[0], "blob:")) or self.faults.append(r.url))
        self.page.goto(url)
        self.editor = self.page.locator(".cm-content[aria-label]")
        self.cards = self.page.locator(".card-list .card:not(.writing) .prose")
        self.ghost = self.page.locator(".ghost")
        expect(self.page.locator(".saved")).not_to_be_empty()

    def desk(self, code):
        return self.page.evaluate(f"import('/gdc/desk.js').then(({{ desk, wholeText }}) => {code})")

    def text(self):
        return self.desk("wholeText()")

    def focus(self):
        """The browser's own `focus()` would put the caret at the start, until the editor noticed."""
        self.desk("desk.editor.focus()")
        return self

    def type(self, text):
        self.focus()
        self.keys.insert_text(text)

    def press(self, *keys):
        for key in keys:
            self.keys.press(key)

    def select(self, passage, collapse=False):
        """With `collapse`, puts the cursor after it."""
        text = self.text()
        start, end = (len(text[: text.index(passage) + extra].encode("utf-16-le")) // 2 for extra in (0, len(passage)))
        self.desk(f"desk.editor.dispatch({{ selection: {{ anchor: {end if collapse else start}, head: {end} }} }})")
        self.focus()

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def click(self, name, within=None):
        self.button(name, within).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).filter(visible=True)

    def entry(self, title):
        return self.page.locator("dialog[open] .entry").filter(has=self.page.get_by_text(title, exact=True))

    def new_draft(self, text=""):
        before = self.desk("desk.draft.id")
        self.click("Drafts")
        self.click("New draft")
        expect(self.editor).to_be_focused()
        assert self.desk("desk.draft.id") != before
        self.type(text)
        return self

    def rename(self, title):
        self.field("Title").fill(title)
        with self.page.expect_response(lambda response: "rename_draft" in (response.request.post_data or "")):
            self.press("Enter")

    def open_file(self, name, data):
        self.click("Drafts")
        self.page.locator("#drafts [type=file]").set_input_files({"name": name, "mimeType": "", "buffer": data})

    def add_words(self, words, button="+ Words"):
        self.click(button)
        self.keys.insert_text(words)

    def set_option(self, label, value):
        if not self.field(label).count():
            self.page.get_by_text("Limits and notes").click()
        self.field(label).fill(value)

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def wait_until_saved(self):
        expect(self.page.locator(".saved")).to_have_text("Saved")
        self.desk("desk.saveAll()")

    def ask(self):
        """Returns the cards' texts."""
        with self.page.expect_response(lambda response: "keep_slate" in (response.request.post_data or "")):
            self.focus().press("Control+Enter")
        expect(self.page.locator("[data-part=ask]")).to_be_visible()
        return self.cards.all_text_contents()

    def wait_for_slate(self):
        expect(self.button("Suggest more")).to_be_visible()

    def check_accessibility(self, axe_script):
        if self.page.evaluate("!window.axe"):
            self.page.evaluate(axe_script)
        for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
            self.page.emulate_media(color_scheme=scheme)
            found = self.page.evaluate("(options) => axe.run(options)", options | {"resultTypes": ["violations"]})[
                "violations"
            ]
            serious = [(each["id"], each["nodes"][0]) for each in found if each["impact"] in ("serious", "critical")]
            assert not serious, serious

    def downloaded(self, action):
        with self.page.expect_download() as download:
            action()
        return Path(download.value.path()).read_bytes()

    def export(self, name):
        return self.downloaded(lambda: self.click(name)).decode("utf-8-sig")
