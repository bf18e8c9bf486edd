"""The workbench in a Chromium tab, used as a person uses it."""

from playwright.sync_api import expect

from tests.ui.consoles import click_on


class Bench:
    def __init__(self, page, console, site=""):
        self.page, self.console = page, console
        self.frame = page.frame_locator("#frame")
        self.editor = page.get_by_role("textbox", name="Site file")
        self.lesson = page.locator("#lesson")
        page.goto(f"{console.url}workbench/{f'?site={site}' if site else ''}")

    def open(self, url):
        self.page.get_by_label("Address of a page").fill(url)
        self.page.get_by_label("Address of a page").press("Enter")
        self.settle()
        return self

    def settle(self):
        expect(self.page.locator("#about")).to_be_visible()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def click(self, selector, *places):
        for nth in places or [0]:
            click_on(self.page, selector, nth)

    def marked(self, mark):
        return self.frame.locator(f"[data-gossamer-mark={mark}]")

    def add(self, name, selector, *places):
        self.click(selector, *places)
        self.page.get_by_label("Field name").fill(name)
        self.press("Add field")
        expect(self.page.locator("#items th").get_by_text(name, exact=True)).to_be_visible()
        self.settle()

    def save(self, name, button="Save"):
        """It is saved only if the trial on other pages finds nothing missing."""
        self.page.get_by_label("Site name").fill(name)
        self.press(button)
        if button == "Save":
            expect(self.page.locator("#saved")).to_have_text("Saved")

    def follow(self, selector, *places):
        self.click(selector, *places)
        self.press("Follow links")
        expect(self.page.locator("#notes")).to_contain_text("Detail links")
        self.settle()

    def saved_monitor(self, name):
        """The path of the draft, once it is saved with no delay between requests."""
        self.editor.fill(self.editor.input_value() + "delay: 0\n")
        self.save(name)
        return self.console.sites / f"{name}.yaml"
