"""The real `gossamer ui` command in a folder of the test's, and a client for it."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path
from shutil import which

import lxml.html
import requests

from tests.support.programs import gossamer, wait_for

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
NARROW = {"width": 390, "height": 800}
# Where a word of an element's text is drawn.
BOX_OF_WORD = """(element, word) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.data.includes(word));
  const range = new Range(), start = texts.currentNode.data.indexOf(word);
  range.setStart(texts.currentNode, start);
  range.setEnd(texts.currentNode, start + word.length);
  return range.getBoundingClientRect().toJSON();
}"""


class Console:
    def __init__(self, folder, process):
        self.folder, self.sites, self.process = folder, folder / "sites", process
        self.url = process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), "the console did not start"
        self.origin = self.url.rsplit("/", 2)[0]
        self.http = requests.Session()
        self.http.trust_env = False

    def write(self, name, text):
        self.sites.mkdir(exist_ok=True)
        (self.sites / name).write_text(textwrap.dedent(text))
        return self.sites / name

    def command(self, *arguments, **options):
        return gossamer(*arguments, cwd=self.folder, **options)

    def get(self, path, **params):
        return self.http.get(self.origin + path if path.startswith("/") else self.url + path, params=params)

    def post(self, path):
        return self.http.post(self.url + path)

    def ask(self, action, **body):
        return self.http.post(f"{self.url}workbench/{action}", json=body).json()

    def tree(self, path, **params):
        response = self.get(path, **params)
        assert response.ok, response.text
        return lxml.html.fromstring(response.text)

    def texts(self, path, selector, **params):
        return texts(self.tree(path, **params), selector)

    def verdict(self, site, run):
        def closed():
            tree = self.tree(f"sites/{site}/")
            return f"Run {run}" in texts(tree, "#run h2") and texts(tree, "#verdict")

        return wait_for(closed, f"run {run} of {site}")[0]


def texts(tree, selector):
    return [" ".join(element.text_content().split()) for element in tree.cssselect(selector)]


@contextmanager
def launched(folder, *options, **environment):
    command = [Path(sys.executable).with_name("gossamer"), "ui", *options]
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield Console(folder, process)
        finally:
            process.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable(), args=_FLAGS)


def executable():
    return next(filter(None, map(which, ("chromium", "chromium-browser", "google-chrome"))), None)


def click_on(page, selector, nth=0):
    """Click an element of the workbench's page as a person does: on the glass above it."""
    element = page.frame_locator("#frame").locator(selector).nth(nth)
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    page.mouse.click(box["x"] + min(10, box["width"] / 2), box["y"] + min(10, box["height"] / 2))
