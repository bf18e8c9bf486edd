"""All that the engine needs to know of a site, as plain data. Site files and spiders both give one."""

from enum import StrEnum
from functools import cached_property
from typing import Literal

from msgspec import Struct

from gossamer.model import Http
from gossamer.policies import SITE_FILE, SPIDER, Policies

MANUAL = "start"  # the trigger of a run that someone asked for
REPARSE = "reparse"  # the same requests, for a run that reads only the archive and so needs no login
LOGIN = "login"  # the login alone, for a run that has no seeds
FINISHED = "finished"  # the trigger fired once a run's queue has drained
# Raise it in a release that reads some page otherwise, so that what differs is put down to an edit.
READER_VERSION = 3
DEFAULT_MAX_PAGES = 100_000
DEFAULT_GONE_AFTER = 2  # complete runs that must miss an item, if its page does not say that it is gone


class LoginStep(StrEnum):
    """The `state` of a request for a login's page. The form's own request has none."""

    FORM_PAGE = "form page"
    AS_STRANGER = "as a stranger"  # without the jar: is there a form for those who are not logged in?
    AFRESH = "afresh"  # once the jar's cookies for its host have been dropped
    CHECK = "check"  # it is never sent, and asks the site whether a page's answer was for a stranger


class Schedule(Struct, frozen=True, omit_defaults=True):
    """Either `every` or `cron`."""

    every: float | None = None  # seconds
    aligned: bool = False  # fire at multiples of `every` in Unix time, not from the first run
    cron: str | None = None
    timezone: str = "UTC"
    times: int | None = None  # scheduled runs in all
    rest: float = 0  # seconds from one run's end to the next one's start
    trigger: str = MANUAL  # what `Site.start` is called with


class Scope(Struct, frozen=True, omit_defaults=True, dict=True):
    """Which URLs belong to a site. It may list many thousands of hosts, so look them up in the sets."""

    hosts: tuple[str, ...] = ()  # `name` (any port), `name:port`, `*.name`, or `*`
    allow: tuple[str, ...] = ()  # regexes; one must be found in a link's URL
    deny: tuple[str, ...] = ()
    ignore_params: tuple[str, ...] = ()  # names or globs that play no part in identity
    allow_private: bool = False
    # IP literals and `localhost` that the site itself names, as `urls.host_of` spells them.
    named_addresses: tuple[str, ...] = ()
    # The hosts, as `urls.host_of` spells them, that get the site's cookies, secrets and own headers.
    credential_hosts: tuple[str, ...] = ()
    refuses_actions: bool = False  # see `action_links`
    allow_actions: str | None = None  # a regex for those that are followed all the same

    @cached_property
    def named(self) -> frozenset[str]:
        return frozenset(self.named_addresses)

    @cached_property
    def trusted(self) -> frozenset[str]:
        return frozenset(self.credential_hosts)

    @cached_property
    def host_patterns(self) -> tuple[frozenset[str], tuple[str, ...]]:
        """Whole hosts, and the endings that wildcards stand for."""
        return frozenset(self.hosts), tuple(host[1:] for host in self.hosts if host.startswith("*"))


class Expect(Struct, frozen=True, omit_defaults=True):
    """What a healthy run looks like. Rates are fractions."""

    min_items: int | None = None
    max_errors: float | None = None
    max_drop: float = 0.5  # in items, against the last good run
    filled: dict[str, float] = {}  # by `target.field`


class Delivery(Struct, frozen=True, omit_defaults=True):
    to: str  # `s3://bucket/prefix`, or an absolute folder; it may hold `{placeholders}`
    format: str = "jsonl"
    what: Literal["items", "changes"] = "items"
    target: str | None = None
    raw: bool = False  # CSV for a database

    @property
    def names_file(self) -> bool:
        """Otherwise `to` is a folder."""
        return "{" in self.to and self.to.lower().endswith(f".{self.format}")


class Receiver(Struct, frozen=True, omit_defaults=True):
    """One entry of `notify`. Its first two may be or name secrets, so it is never stored."""

    to: str
    secret: str | None = None  # signs a webhook's posts
    when: str | None = None
    message: str | None = None
    target: str | None = None


class Settings(Struct, frozen=True, omit_defaults=True):
    name: str
    fingerprint: str  # changes whenever the same page could yield other items or links
    scope: Scope = Scope()
    http: Http = Http()
    enabled: bool = True
    schedules: tuple[Schedule, ...] = ()
    delay: float = 1.0
    concurrency: int = 4
    obey_robots: bool = True
    max_depth: int | None = None
    max_pages: int | None = None  # None is the fuse, DEFAULT_MAX_PAGES
    max_duration: float | None = None
    retry_delays: tuple[float, ...] = (1, 3, 9, 27, 60)  # the last repeats; a negative one gives up
    accept_status: tuple[int, ...] = ()
    proxies: tuple[str, ...] = ()
    cookie_jar: bool = True
    browser: str | None = None  # a Chromium executable, or a CDP address
    spider: bool = False  # read it through `policy`
    calls_finished: bool = False  # it wants the FINISHED trigger
    logs_in: bool = False
    reads_referrer: bool = False  # items or links may depend on who linked to a page
    targets: dict[str, tuple[str, ...]] = {}  # output fields, in order; empty when unknown
    keep: tuple[str, ...] = ()  # targets whose items are never gone
    expect: Expect = Expect()
    deliver: tuple[Delivery, ...] = ()
    keys: dict[str, tuple[str, ...]] = {}  # the key fields of the targets that have some
    listings: tuple[str, ...] = ()  # targets whose items are rows of a page
    gone_after: dict[str, int] = {}  # by target, where it is not DEFAULT_GONE_AFTER
    # Regexes for the URLs of pages that may hold links or rows.
    listing_pages: tuple[str, ...] = ("",)
    url: str | None = None  # given in place of a site file; less any user and password
    prune: float | None = None  # seconds of history to keep in a local archive; None keeps all
    repairs_itself: bool = False
    notify: tuple[Receiver, ...] = ()
    types: dict[str, str] = {}  # by `target.field`, where it is known: see `field_types`
    declares_all_fields: bool = False  # no spider or plugin can give an item others
    pdf_urls: tuple[str, ...] = ()  # regexes for the URLs at which a PDF is read as a page
    read_headers: tuple[str, ...] = ()  # the response headers that its rules read, in lower case

    @property
    def policy(self) -> Policies:
        return SPIDER if self.spider else SITE_FILE

    @property
    def declared_fields(self) -> set[str]:
        """Each as `target.field`."""
        return {f"{target}.{name}" for target, names in self.targets.items() for name in names}

    @property
    def parser(self) -> str:
        """Names the site's rules and the release that applies them. A spider does its own reading."""
        return self.fingerprint if self.spider else f"{self.reach}{READER_VERSION}"

    @property
    def reach(self) -> str:
        """Names what decides which links are followed. Credentials do, and are not in the fingerprint."""
        return f"{self.fingerprint}!" if self.scope.refuses_actions else self.fingerprint

    def can_lose(self, target: str) -> bool:
        """Whether a target's items are ever gone."""
        return self.policy.marks_items_gone and target not in self.keep

    @property
    def keeps_items(self) -> bool:
        """Whether some of its items are never gone, so that it matters little what links to them."""
        return not all(map(self.can_lose, self.targets or ("",)))

    @property
    def page_limit(self) -> int:
        return DEFAULT_MAX_PAGES if self.max_pages is None else self.max_pages
