"""A file must not take over the name of another site, whose items it would mark gone."""

import re

from gossamer.errors import UsageError
from gossamer.frontier import counts, receipts
from gossamer.frontier.tables import Frontier
from gossamer.settings import Settings
from gossamer.store.keys import PROFILES
from gossamer.urls import without_port

_ADDRESS = re.compile(r"localhost|[\d.]+|\[.*\]")


def check(frontier: Frontier, settings: Settings) -> None:
    if message := refusal(frontier, frontier.profiles.value((PROFILES, settings.name)), settings):
        raise UsageError(message)


def refusal(frontier: Frontier, stored: Settings | None, settings: Settings) -> str | None:
    """Why `settings` may not replace those stored under their name, if they may not."""
    if not stored or is_same_site(stored, settings) or not _has_items(frontier, settings.name):
        return None
    name, old, new = settings.name, _named_hosts(stored)[0], _named_hosts(settings)[0]
    return (
        f"{name} holds the items of {old}, and this file, which crawls {new}, has no host in common with it. "
        f"If it is another site, rename the file, or delete those items with `gossamer reset {name}`. "
        f"If the site has moved, list both '{old}' and '{new}' under `hosts`, for one run."
    )


def is_same_site(old: Settings, new: Settings) -> bool:
    """Whether they have a host in common. A spider that names none is given the benefit of the doubt."""
    if old.scope == new.scope or (_roams(old) and _roams(new)):
        return True
    before, after = ({_plain(host) for host in _named_hosts(each)} for each in (old, new))
    return not before or not after or _covers(before, after) or _covers(after, before)


def _roams(settings: Settings) -> bool:
    """A site file that asks for any host may get wholly new seeds. A spider has `*` without asking."""
    return "*" in settings.scope.hosts and not settings.spider


def _named_hosts(settings: Settings) -> list[str]:
    """`credential_hosts` has those of the seeds, and those that a spider crawls by name."""
    return [host for host in (*settings.scope.credential_hosts, *settings.scope.hosts) if host != "*"]


def _plain(host: str) -> str:
    """A port tells servers apart only at a bare address, where no name does."""
    name = without_port(host)
    return host if _ADDRESS.fullmatch(name) else name.removeprefix("www.")


def _covers(patterns: set[str], hosts: set[str]) -> bool:
    endings = tuple(pattern[1:] for pattern in patterns if pattern.startswith("*"))
    return any(
        host in patterns or without_port(host) in patterns or f".{host}".endswith(endings) for host in hosts
    )


def _has_items(frontier: Frontier, site: str) -> bool:
    """With none there is nothing to lose, as after a reset, or a first run with a mistyped host."""
    run = frontier.run(site)
    if run.items or not run.is_open:
        return run.items > 0
    return bool(counts.members(receipts.total(frontier, site, run.number).counts, counts.ITEMS))
