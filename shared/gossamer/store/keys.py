"""Every stored key and blob name. docs/storage.md says what each holds."""

from typing import Literal, get_args

from gossamer.store.ports import LAST, Key
from gossamer.urls import digest

# What each site has a partition of in the frontier's table, besides its run, pages and receipts.
Kind = Literal[
    "alias",
    "doubted",
    "job",
    "chunk",
    "later",
    "failed",
    "journal",
    "outbox",
    "progress",
    "repair",
    "replaced",
    "report",
    "robots",
    "session",
    "staged",
]
# What each site has a folder of among the blobs.
Folder = Literal["archive", "work/jobs", "changes", "failures", "files", "links", "history"]

FORMAT_KEY = ("format", "-")
CONTROLS_KEY = ("controls", "-")
ALERTS_KEY = ("alerts", "-")
HOSTS = "hosts"
PROFILES = "sites"
# Pages are spread over partitions for throughput, yet few enough to be listed and forgotten.
_PAGE_SHARDS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
_READABLE = 200  # characters of a key or URL in a sort key, which holds 1,024 bytes


def partition(kind: Kind, site: str) -> str:
    return f"{kind}/{site}"


def page_partitions(site: str) -> list[str]:
    return [page_key(site, shard)[0] for shard in _PAGE_SHARDS]


def receipt_partition(site: str, run: int) -> str:
    return f"receipt/{site}/{run}"


def site_partitions(site: str, last_run: int) -> list[str]:
    """All that a site has in the frontier's table, but for its run's record."""
    kinds = [partition(kind, site) for kind in get_args(Kind)]
    return [*kinds, *page_partitions(site), receipt_partition(site, last_run)]


def run_key(site: str) -> Key:
    return f"run/{site}", "-"


def session_key(site: str) -> Key:
    return partition("session", site), "-"


def repair_key(site: str) -> Key:
    return partition("repair", site), "-"


def outbox_key(site: str) -> Key:
    return partition("outbox", site), "-"


def page_key(site: str, request_key: str) -> Key:
    return f"page/{site}/{request_key[0]}", request_key


def alias_key(site: str, alias: str, request_key: str) -> Key:
    return partition("alias", site), f"{alias} {request_key}"


def job_key(site: str, job: str) -> Key:
    return partition("job", site), job


def failure_key(site: str, request_key: str) -> Key:
    return partition("failed", site), request_key


def doubted_key(site: str, item: str) -> Key:
    return partition("doubted", site), item


def report_key(site: str, run: int) -> Key:
    """Newest first, since a table is read in one direction."""
    return partition("report", site), f"{10**10 - 1 - run:010d}"


def progress_key(site: str, run: int) -> Key:
    return partition("progress", site), f"{run:010d}"


def item_partition(site: str) -> str:
    return f"items/{site}"


def target_prefix(target: str) -> str:
    return f"{target}\t"


def item_key(target: str, label: str, *identity: str) -> str:
    """The sort key. `label`, a key or URL, makes exports come out sorted and keeps a page's rows together."""
    return label_prefix(target, label) + digest(*identity)


def label_prefix(target: str, label: str) -> str:
    readable = label[:_READABLE].replace(LAST, "?").encode("utf-8", "replace").decode()
    return f"{target_prefix(target)}{readable}\t"


def shared_item_key(key: str, content: bytes) -> str:
    """The sort key of an item whose key another item of its page has too."""
    readable, _, identity = key.rpartition("\t")
    return f"{readable}\t{digest(identity, content)}"


def site_folders(site: str) -> list[str]:
    return [_blob(folder, site, "") for folder in get_args(Folder)]


def archive_blob(site: str, run: int, batch: str) -> str:
    return _blob("archive", site, f"{run}/{batch}.warc.gz")


def large_record_blob(batch_blob: str, request_key: str) -> str:
    """The object for a record too large to share its batch's."""
    return f"{batch_blob.removesuffix('.warc.gz')}.{request_key}.warc.gz"


def changes_blob(site: str, run: int, part: int) -> str:
    return _blob("changes", site, f"{run}/{part}.jsonl.gz")


def failures_blob(site: str, run: int, part: int) -> str:
    return _blob("failures", site, f"{run}/{part}.jsonl.gz")


def history_blob(site: str, volume: int | str = "") -> str:
    """With no volume, the folder of all the site's."""
    return _blob("history", site, str(volume))


def download_blob(site: str, name: str) -> str:
    return _blob("files", site, name)


def earlier_download_blob(path: str, content: bytes) -> str:
    """Where a file's content is kept once other content has replaced it."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/earlier/{digest(content)[:12]}-{name}"


def work_blob(site: str, job: str = "") -> str:
    """With no job, the folder of all the site's."""
    return _blob("work/jobs", site, job)


def graph_blob(site: str) -> str:
    return _blob("links", site, "graph")


def link_update_blob(site: str, update: str = "") -> str:
    """With no update, the folder of all the site's."""
    return work_blob(site, f"link.updates/{update}")


def _blob(folder: Folder, site: str, name: str) -> str:
    return f"{folder}/{site}/{name}"
