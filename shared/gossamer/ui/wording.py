"""Numbers, times and crawled values as the pages show them. Every result is plain text."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

import regex
from msgspec import json

from gossamer.durations import format_duration
from gossamer.frontier import counts
from gossamer.model import Outcome
from gossamer.operations.cost import money
from gossamer.ui.readable_urls import isolated, readable_host, readable_path, readable_url, segments

TONES = ("fetched", "reused", "skipped", "failed")
# Outcomes, refusals and reasons for being gone, where the name with spaces would not be clear.
_REASONS = {
    "action_link": "link that may change something",
    "bad_request": "request cannot be sent",
    "bot_wall": "blocked as a bot",
    "cut_body": "answer cut short",
    "denied": "matches a deny rule",
    "dns_error": "host not found",
    "empty_shell": "empty without JavaScript",
    "http_error": "HTTP error",
    "left_page": "no longer on its page",
    "nofollow": "marked nofollow",
    "not_a_url": "not a URL",
    "not_allowed": "matches no allow rule",
    "not_found": "page not found",
    "other_host": "on another host",
    "parse_error": "could not be parsed",
    "parse_timeout": "too slow to parse",
    "render_error": "could not be rendered",
    "robots_denied": "disallowed by robots.txt",
    "robots_unavailable": "robots.txt unavailable",
    "soft_error": "error page sent as a success",
    "timeout": "timed out",
    "tls_error": "TLS error",
    "url_too_long": "URL too long",
    "vetoed": "vetoed by a plugin",
}
_NAMES = sorted(name for name in {*_REASONS, *Outcome} if "_" in name)
_RIGHT_TO_LEFT = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_PHRASE = regex.compile(
    rf"""(?P<code>`[^`]+`)
    | (?P<url>https?://[^\s<>"]*[^\s<>"'.,;:)])
    | (?<![.\w/-]) (?P<name>\L<names>) (?![.]?[\w/-])  # but not within a field's name, or a path
    | (?P<right_to_left>{_RIGHT_TO_LEFT} (?:[\s_]*{_RIGHT_TO_LEFT}|\p{{M}})*)""",
    regex.VERBOSE,
    names=_NAMES,
)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if abs(seconds) >= size:
            span = plural(round(abs(seconds) / size), unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now" if seconds >= 0 else "within a minute"


def moment(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def percent(rate: float) -> str:
    """Never 100% or 0% unless it is."""
    return "<1%" if 0 < rate < 0.01 else f"{min(round(rate * 100), 99 if rate < 1 else 100)}%"


def as_text(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(member, str) for member in value):
        return " · ".join(value)
    return value if isinstance(value, str) else json.format(json.encode(value), indent=0).decode()


def shown(value: Any, most: int = 240) -> str:
    text = as_text(value)
    return text if len(text) <= most else f"{text[:most]}…"


def reason(name: str) -> str:
    return _REASONS.get(name) or name.replace("_", " ")


def phrases(message: str) -> list[tuple[str, str]]:
    """A message of the engine's in pieces, each `code`, `url`, `right_to_left` or `text`."""
    pieces, end = [], 0
    for found in _PHRASE.finditer(message):
        kind, text = str(found.lastgroup), found[0].strip("`")
        pieces.append(("text", message[end : found.start()]))
        pieces.append(("text", reason(text)) if kind == "name" else (kind, text))
        end = found.end()
    return [*pieces, ("text", message[end:])]


def last_line(text: str) -> str:
    """Of a traceback, that is what was raised."""
    return text.strip().rpartition("\n")[2]


def tone(outcome: str) -> str:
    if outcome in counts.ERRORS:
        return "failed"
    return "fetched" if outcome == Outcome.OK else "reused" if outcome in counts.SUCCESSES else "skipped"


FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "clock": lambda moment: time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment)),
    "duration": format_duration,
    "failed": lambda figures: counts.total(figures, counts.ERRORS),
    "host": readable_host,
    "isolated": isolated,
    "last_line": last_line,
    "members": counts.members,
    "moment": moment,
    "money": money,
    "number": "{:,}".format,
    "path": readable_path,
    "percent": percent,
    "phrases": phrases,
    "plural": plural,
    "reason": reason,
    "segments": segments,
    "shown": shown,
    "tone": tone,
    "url": readable_url,
}
