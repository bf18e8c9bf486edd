"""Unfinished work other than fetching. While any job exists, its run stays open.

Tags are stored, so each is written out, and stays as it is when its class is renamed.
"""

from msgspec import Raw

from gossamer.frontier.records import Broken, Counts, Entry, Fault, Health, Record, Report
from gossamer.model import Probe, Request


class Start(Record, frozen=True, tag="Start"):
    """Ask the site for its first requests."""

    triggers: tuple[str, ...]
    undo: Counts | None = None  # for a second walk: the figures of the first, negated
    emptied: bool = False  # what the first walk stored has been deleted


class Wake(Record, frozen=True, tag="Wake"):
    """Dispatch every host that has chunks at the run's level."""

    after: str = ""


class Admit(Record, frozen=True, tag="Admit"):
    """Admit a share of more links than one job should; they are in the job's blob."""


class Parse(Record, frozen=True, tag="Parse"):
    batch: str
    reserved: int = 0
    single: bool = False  # one page of a batch that kept dying
    manifest: Raw = Raw()  # if it is small; otherwise it is in the job's blob


class Enqueue(Record, frozen=True, tag="Enqueue"):
    """Queue requests after a short wait: retries, and a near `exetime`."""

    entries: list[Entry]


class Release(Record, frozen=True, tag="Release"):
    """Queue the requests kept for later that are now due."""


class Redo(Record, frozen=True, tag="Redo"):
    """Queue the failed requests again."""

    after: str = ""


class SendProbes(Record, frozen=True, tag="SendProbes"):
    """Queue the pages that must be asked before the run is judged."""

    kind: Probe
    room: int  # for further requests
    fields: tuple[str, ...] = ()  # that witnesses must have had
    after: str | None = ""  # the item to go on from; None at the end
    chosen: tuple[Request, ...] = ()


class Plan(Record, frozen=True, tag="Plan"):
    """Bring the link graph up to date, and queue what it says comes next."""


class Unlink(Record, frozen=True, tag="Unlink"):
    """Take out of a planned run the pages that no link leads to any more."""

    pages: list[str]


class Finish(Record, frozen=True, tag="Finish"):
    cut: str | None = None  # what ended the run early
    step: int = 0
    cursor: str = ""
    report: Report | None = None
    faults: tuple[Fault, ...] = ()
    broken: Broken = {}
    health: Health = Health()
    delivered: dict[str, int] = {}
    log_parts: int = 0  # of all runs, if it has counted them
    rare_oddities: tuple[str, ...] = ()  # this and the next are for `Run`
    lacking: Counts = {}


Task = Start | Wake | Admit | Parse | Enqueue | Release | Redo | SendProbes | Plan | Unlink | Finish


class Job(Record, frozen=True):
    task: Task
    run: int
    expires: float
    due: float = 0.0
    tries: int = 0
    claimed_by: str | None = None


class JobMessage(Record, frozen=True):
    """The parse queue's message."""

    site: str
    job: str
