"""What fetch hands to parse: a WARC object, and a manifest beside it.

The manifest holds requests, which may have credentials, so it is deleted with its job.
"""

from isal import isal_zlib
from msgspec import json

from gossamer.frontier.records import Counts, Entry, Page, Record
from gossamer.frontier.tables import work_blob
from gossamer.model import Response
from gossamer.store.archive import Span
from gossamer.store.ports import Blobs


class Visit(Record, frozen=True):
    entry: Entry
    page: Page  # as fetch read it, which saves parse a read
    revision: str
    response: Response | None = None  # less its body; None for a replay
    span: Span | None = None  # of its record, if the body is in this batch's WARC
    inline: bytes = b""  # the record itself, if it may not be archived
    digest: str = ""
    unchanged: bool = False  # the body is that of `page.copy`
    not_before: float = 0.0  # the host's wish, for a retry


class Manifest(Record, frozen=True):
    visits: list[Visit]
    counts: Counts = {}


def archive_blob(site: str, run: int, batch: str) -> str:
    return f"archive/{site}/{run}/{batch}.warc.gz"


def beside(blob: str, key: str) -> str:
    """The object for a record too large to share its batch's."""
    return f"{blob.removesuffix('.warc.gz')}.{key}.warc.gz"


def put_manifest(blobs: Blobs, site: str, job: str, manifest: Manifest) -> None:
    blobs.put(work_blob(site, job), isal_zlib.compress(json.encode(manifest), 1))


def get_manifest(blobs: Blobs, site: str, job: str) -> Manifest | None:
    packed = blobs.get(work_blob(site, job))
    return json.decode(isal_zlib.decompress(packed), type=Manifest) if packed else None
