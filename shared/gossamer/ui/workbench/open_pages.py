"""The pages that the workbench has fetched lately, each under an id that a tab can keep."""

import secrets
import threading
from collections.abc import Iterable
from typing import NamedTuple

from gossamer.errors import GossamerError
from gossamer.model import Response
from gossamer.ui.snapshot import Snapshot

_MOST = 40


class OpenPage(NamedTuple):
    response: Response
    archived: bool
    key: str | None = None  # the request's, where the URL alone may not name it
    shown: Snapshot | None = None  # made when it is first looked at


class OpenPages:
    def __init__(self) -> None:
        self._pages: dict[str, OpenPage] = {}  # the one used longest ago is first
        self._lock = threading.Lock()

    def add(self, page: OpenPage, page_id: str | None = None) -> str:
        page_id = page_id or secrets.token_hex(8)
        with self._lock:
            self._pages[page_id] = page
            if len(self._pages) > _MOST:
                del self._pages[next(iter(self._pages))]
        return page_id

    def find(self, page_id: str | None) -> OpenPage | None:
        with self._lock:
            if page_id not in self._pages:
                return None
            page = self._pages[page_id] = self._pages.pop(page_id)
        return page

    def get(self, page_id: str | None) -> OpenPage:
        if page := self.find(page_id):
            return page
        raise GossamerError("the page is no longer open; open it again")

    def still_open(self, page_ids: Iterable[str]) -> dict[str, OpenPage]:
        return {page_id: page for page_id in page_ids if (page := self.find(page_id))}
