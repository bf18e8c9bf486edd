"""The workbench with no browser: picks are made by selector, in the markup that a browser would be sent."""

import lxml.html
import pytest

from gossamer.learning.json_picks import numbered_json
from gossamer.ui.snapshot import snapshot
from gossamer.ui.workbench import drafts, picking
from gossamer.ui.workbench.drafts import Draft
from gossamer.ui.workbench.picking import Picks


def slow_but_for(choices, *quick):
    """Parameters, of which the others are left to `make test-slow`."""
    return [pytest.param(choice, marks=() if choice in quick else pytest.mark.slow) for choice in choices]


class Picker:
    def __init__(self, folder, text=""):
        self.draft = Draft(text, folder / "site.yaml")
        self.response, self.seen = None, []

    @property
    def text(self):
        return self.draft.text

    def open(self, url):
        self.seen = [page for page in (*self.seen, self.response) if page and page.url != url]
        self.response = drafts.fetch(self.draft, url)
        self.shown = lxml.html.fromstring(snapshot(self.draft, self.response).markup)
        if not self.text:
            self.draft = self.draft._replace(text=picking.starter(url))
        return self

    def numbers(self, selector, *places):
        """On a JSON answer, the places are paths."""
        if selector is None:
            return list(map(numbered_json(self.draft.sample(self.response).document.data).index, places))
        found = self.shown.cssselect(selector)
        return [int(found[place].get("data-gossamer")) for place in places or [0]]

    def learn(self, selector, *places, **options):
        picks = Picks(self.numbers(selector, *places), **options)
        return picking.learn(self.draft, self.response, picks, self.seen)

    def do(self, action, selector=None, *places, **options):
        picks = Picks(self.numbers(selector, *places) if selector or places else [], **options)
        edited = picking.edit(action, self.draft, self.response, picks, self.seen)
        self.draft = self.draft._replace(text=edited.text)
        return edited

    def add(self, name, selector, *places, **options):
        return self.do("field", selector, *places, name=name, **options)

    def tried(self):
        return drafts.try_draft(self.draft, self.response, self.seen)

    def column(self, name):
        return [item[name] for item in self.tried().items]
