"""Responses as WARC 1.1 records, one gzip member each, so that one page is one ranged read."""

import re
import time
from base64 import b32encode
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha1
from http import HTTPStatus
from io import BytesIO
from typing import NamedTuple
from uuid import UUID

from isal import isal_zlib
from msgspec import Struct

from gossamer.model import Response
from gossamer.runtime import chance
from gossamer.store.token_patches import patched

GZIP = 31  # as zlib's `wbits`
_PIECE = 1024 * 1024
_INDEX_PIECE = 8192  # what is fed past a record's end is copied, and most records are small
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
# The stored body is already decoded, so these would mislead a reader of the archive.
_TRANSFER_HEADERS = frozenset({"content-encoding", "content-length", "transfer-encoding"})
_LINE_BREAK = re.compile(r"[\r\n]+\s*")
_STATUS = re.compile(rb"\r\n\r\nHTTP/\S+ (\d+) ")
_PROFILES = "http://netpreserve.org/warc/1.1/revisit/"
_PATCH_PROFILE = "urn:gossamer:revisit:token-patch:1"
_DATE = "%Y-%m-%dT%H:%M:%SZ"


class Span(Struct, frozen=True, array_like=True):  # stored by position: add fields only at the end
    """Where a record is."""

    blob: str
    start: int
    length: int


class Indexed(NamedTuple):
    """A record in a file, and the records that it needs."""

    start: int
    length: int
    name: str  # as it would stand in another's `refers_to`; "" if it holds no body
    refers_to: tuple[str, ...]
    url: str
    at: float
    status: int
    digest: str
    original_at: float | None  # for a revisit, the date of the response that it stands for
    is_patch: bool


class DamagedRecordError(Exception):
    pass


def payload_digest(body: bytes) -> str:
    return b32encode(sha1(body, usedforsecurity=False).digest()).decode()


def response_record(response: Response, digest: str) -> bytes:
    return _record("response", response, f"WARC-Payload-Digest: sha1:{digest}\r\n", response.body)


def revisit_record(response: Response, digest: str, archived_at: float) -> bytes:
    """A note that the page still had the body archived at `archived_at`."""
    profile = "server-not-modified" if response.status == 304 else "identical-payload-digest"
    return _revisit(response, _PROFILES + profile, digest, archived_at, b"")


def patch_record(response: Response, digest: str, original_archived_at: float, patch: bytes) -> bytes:
    """A note that the page had an archived body but for its tokens. `digest` is of the response's own."""
    return _revisit(response, _PATCH_PROFILE, digest, original_archived_at, patch)


def read_record(record: bytes) -> Response:
    """The response in one record, or in a response record followed by a patch record."""
    fields, response, rest = _read_member(record)
    if fields.get("WARC-Profile") == _PATCH_PROFILE:
        raise DamagedRecordError("a patch without its original")
    if not rest:
        return response
    original = response.body
    fields, response, rest = _read_member(rest)
    if rest or fields.get("WARC-Profile") != _PATCH_PROFILE:
        raise DamagedRecordError("a record is followed by something other than one patch")
    try:
        response.body = patched(original, response.body)
    except ValueError as error:
        raise DamagedRecordError(str(error)) from error
    if fields["WARC-Payload-Digest"] != f"sha1:{payload_digest(response.body)}":
        raise DamagedRecordError("the patched body does not have its digest")
    return response


def index(file: bytes) -> Iterator[Indexed]:
    """A file's records, as far as the first that is damaged."""
    start = 0
    while start < len(file):
        member, head, end = isal_zlib.decompressobj(GZIP), b"", start
        try:
            while not member.eof and (piece := file[end : end + _INDEX_PIECE]):
                plain = member.decompress(piece)
                head += b"" if _STATUS.search(head) else plain
                end += len(piece) - len(member.unused_data)
        except isal_zlib.error:  # type: ignore[misc]
            return
        if not member.eof:
            return
        fields, status = _fields(head), _STATUS.search(head)
        yield Indexed(
            start,
            end - start,
            *_references(fields),
            url=fields.get("WARC-Target-URI", ""),
            at=_moment(fields.get("WARC-Date")) or 0.0,
            status=int(status[1]) if status else 0,
            digest=fields.get("WARC-Payload-Digest", ""),
            original_at=_moment(fields.get("WARC-Refers-To-Date")),
            is_patch=fields.get("WARC-Profile") == _PATCH_PROFILE,
        )
        start = end


def first_date(start: bytes) -> float:
    """Of the first record in a file that starts so, or 0 if that does not say."""
    try:
        return _moment(_fields(isal_zlib.decompressobj(GZIP).decompress(start)).get("WARC-Date")) or 0.0
    except isal_zlib.error:  # type: ignore[misc]
        return 0.0


def _fields(record: bytes) -> dict[str, str]:
    return dict(_pairs(record.partition(b"\r\n\r\n")[0].decode(errors="replace")))


def _moment(date: str | None) -> float | None:
    try:
        return datetime.fromisoformat(date or "").timestamp()
    except ValueError:
        return None


def _references(fields: dict[str, str]) -> tuple[str, tuple[str, ...]]:
    """A revisit refers to a response by its date, and by its digest to any patch that gave the same body."""
    url = fields.get("WARC-Target-URI")
    if "WARC-Refers-To-Date" not in fields:
        return f"{url} {fields.get('WARC-Date')}", ()
    original, body = f"{url} {fields['WARC-Refers-To-Date']}", f"{url} {fields.get('WARC-Payload-Digest')}"
    return (body, (original,)) if fields.get("WARC-Profile") == _PATCH_PROFILE else ("", (original, body))


def _read_member(record: bytes) -> tuple[dict[str, str], Response, bytes]:
    """The first record's WARC fields and response, and the bytes that follow it."""
    member = isal_zlib.decompressobj(GZIP)
    try:
        plain = member.decompress(record)
    except isal_zlib.error as error:  # type: ignore[misc]  # its stub calls the class an instance
        raise DamagedRecordError(str(error)) from error
    if not member.eof:
        raise DamagedRecordError("the record is cut short")
    warc_end = plain.index(b"\r\n\r\n")
    http_end = plain.index(b"\r\n\r\n", warc_end + 4)
    fields = dict(_pairs(plain[:warc_end].decode()))
    head = plain[warc_end + 4 : http_end].decode("latin-1")
    response = Response(
        url=fields["WARC-Target-URI"],
        status=int(head.split(" ", 2)[1]),
        headers=_pairs(head),
        body=plain[http_end + 4 : -4],
        fetched_at=datetime.fromisoformat(fields["WARC-Date"]).timestamp(),
    )
    return fields, response, member.unused_data


def _revisit(response: Response, profile: str, digest: str, archived_at: float, body: bytes) -> bytes:
    fields = (
        f"WARC-Profile: {profile}\r\n"
        f"WARC-Refers-To-Target-URI: {_uri(response.url)}\r\n"
        f"WARC-Refers-To-Date: {time.strftime(_DATE, time.gmtime(archived_at))}\r\n"
        f"WARC-Payload-Digest: sha1:{digest}\r\n"
    )
    return _record("revisit", response, fields, body)


def _record(kind: str, response: Response, fields: str, body: bytes) -> bytes:
    lines = [f"HTTP/1.1 {response.status} {_PHRASES.get(response.status, 'Unknown')}"]
    for name, value in response.headers:
        prefix = "X-Archive-Orig-" if name.lower() in _TRANSFER_HEADERS else ""
        lines.append(_LINE_BREAK.sub(" ", f"{prefix}{name}: {value}"))
    lines.append(f"Content-Length: {len(response.body)}\r\n\r\n")
    http = "\r\n".join(lines).encode("latin-1", "replace")
    record_id = UUID(bytes=chance.randbytes(16), version=4)
    warc = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:uuid:{record_id}>\r\n"
        f"WARC-Target-URI: {_uri(response.url)}\r\n"
        f"WARC-Date: {time.strftime(_DATE, time.gmtime(response.fetched_at))}\r\n{fields}"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(http) + len(body)}\r\n\r\n"
    )
    if len(body) <= _PIECE:
        return isal_zlib.compress(b"".join((warc.encode(), http, body, b"\r\n\r\n")), 1, GZIP)
    packed, stream = BytesIO(), isal_zlib.compressobj(1, wbits=GZIP)  # so that it is not copied whole
    packed.write(stream.compress(warc.encode() + http))
    for start in range(0, len(body), _PIECE):
        packed.write(stream.compress(body[start : start + _PIECE]))
    packed.write(stream.compress(b"\r\n\r\n") + stream.flush())
    return packed.getvalue()


def _uri(url: str) -> str:
    return _LINE_BREAK.sub(" ", url)


def _pairs(block: str) -> list[tuple[str, str]]:
    """The `name: value` lines that follow a block's first line."""
    return [(name, value) for name, _, value in (line.partition(": ") for line in block.split("\r\n")[1:])]
