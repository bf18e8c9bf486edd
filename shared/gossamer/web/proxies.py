"""A site's proxies, taken in turn, with those that fail rested for a while."""

import threading
from collections.abc import Iterator

from gossamer.model import Outcome, Response
from gossamer.urls import digest, host_of
from gossamer.web.statuses import retry_after

REST_SECONDS = 300.0
_MOST_RESTS = 1000


class ProxyPool:
    """Proxies are as the site wrote them, placeholders and all. Rests are stored by digest."""

    def __init__(self, proxies: tuple[str, ...], rested: dict[str, float], turns: Iterator[int]) -> None:
        self._proxies = proxies
        self._rested = dict(rested)
        self._turns = turns
        self._lock = threading.Lock()
        self.changes: dict[str, float] = {}

    def awake(self, url: str, now: float) -> list[str]:
        return [proxy for proxy in self._proxies if self._wakes_at(proxy, url) <= now]

    def choose(self, url: str, now: float) -> str:
        """With all at rest, the one that wakes first: a site with proxies never goes direct."""
        if not self._proxies:
            return ""
        if awake := self.awake(url, now):
            return awake[next(self._turns) % len(awake)]
        return min(self._proxies, key=lambda proxy: self._wakes_at(proxy, url))

    def report(self, proxy: str, response: Response, now: float) -> None:
        if proxy not in self._proxies:
            return
        outcome = response.failure.outcome if response.failure else None
        if outcome is Outcome.PROXY_ERROR or response.status == 407:
            key = digest(proxy)
        elif response.status == 429 or outcome in (Outcome.TIMEOUT, Outcome.CONNECTION_ERROR):
            key = digest(proxy, host_of(response.url))  # it may serve other hosts well
        else:
            return
        until = now + max(REST_SECONDS, retry_after(response, now) or 0)
        with self._lock:
            self._rested[key] = until
            self.changes = {**self.changes, key: until}

    def _wakes_at(self, proxy: str, url: str) -> float:
        return max(self._rested.get(digest(proxy), 0), self._rested.get(digest(proxy, host_of(url)), 0))


def current_rests(rests: dict[str, float], now: float) -> dict[str, float]:
    current = sorted((rest for rest in rests.items() if rest[1] > now), key=lambda rest: rest[1])
    return dict(current[-_MOST_RESTS:])
