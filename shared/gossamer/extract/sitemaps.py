"""Reads sitemaps, sitemap indexes, URL lists, RSS and Atom: by content, whatever the file is called."""

import codecs
import gzip
import html
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain

from lxml import etree
from msgspec import Struct

from gossamer import limits
from gossamer.model import Failure, Outcome
from gossamer.urls import resolve

_CHUNK = 64 * 1024
_GZIP_LAYERS = 3
_NESTING = 200
_XML_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_ROBOTS_LINE = re.compile(r"(?:^|\r)[ \t]*site-?maps?[ \t]*:[ \t]*([^\s#]+)", re.IGNORECASE | re.MULTILINE)
_XML_START = re.compile(rb"<\?xml\s|<(?:urlset|sitemapindex|rss|rdf:RDF|feed)[\s>]")
_JUNK_START = re.compile(
    rb"[^<]|<(?i:br|b|p|div|font|pre|script|style|meta|link)\b"
)  # such as PHP's warnings
_BARE_LESS_THAN = re.compile(rb"<(?=[^a-zA-Z_/!?\x80-\xff])")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ROOTS = ("urlset", "sitemapindex", "rss", "rdf", "feed")
_ENTRIES = ("url", "sitemap", "item", "entry")
_DATES = ("lastmod", "updated", "pubdate", "published", "date")  # the first of these that is there

Entry = tuple[str, str | None]  # a URL, and its date as written


class Sitemap(Struct):
    pages: list[Entry] = []
    sitemaps: list[Entry] = []
    failure: Failure | None = None  # it was cut, past a limit, or no sitemap; the entries so far still count


class _Stop(Exception):
    def __init__(self, outcome: Outcome, detail: str) -> None:
        self.failure = Failure(outcome, detail)


def sitemaps_in_robots(body: bytes, url: str) -> list[str]:
    found = (resolve(href, url) for href in _ROBOTS_LINE.findall(body.decode("utf-8-sig", "replace")))
    return list(dict.fromkeys(filter(None, found)))


def read_sitemap(body: bytes, url: str) -> Sitemap:
    entries = _Entries(url)
    try:
        chunks = _unpacked(body)
        head = next(chunks, b"")
        encoding = None
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            chunks = (text.encode() for text in codecs.iterdecode(chain([head], chunks), "utf-16", "replace"))
            head, encoding = next(chunks, b""), "utf-8"
        head = head.lstrip(codecs.BOM_UTF8 + b" \t\r\n")
        if _JUNK_START.match(head) and (found := _XML_START.search(head)):
            head = head[found.start() :]
        if head.startswith(b"<"):
            entries.read_xml(chain([head], chunks), encoding)
        else:
            entries.read_lines(chain([head], chunks))
    except _Stop as stop:
        entries.sitemap.failure = stop.failure
    return entries.sitemap


def _unpacked(body: bytes) -> Iterator[bytes]:
    stream: io.BufferedReader[io.BytesIO] | gzip.GzipFile = io.BufferedReader(io.BytesIO(body))
    size = 0
    try:
        for _ in range(_GZIP_LAYERS):
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = gzip.GzipFile(fileobj=stream, mode="rb")
        while chunk := stream.read1(_CHUNK):
            size += len(chunk)
            if size > limits.SITEMAP_BYTES:
                megabytes = limits.SITEMAP_BYTES // limits.MB
                raise _Stop(Outcome.TOO_LARGE, f"the sitemap is larger than {megabytes} MB")
            yield chunk
    except (EOFError, OSError, zlib.error) as error:
        if not (size and "Not a gzipped file" in str(error)):  # caches append comments to whole files
            raise _Stop(Outcome.CUT_BODY, "the sitemap's gzip stream is cut or damaged") from None


class _Entries:
    """Collects entries. As the XML parser's target it builds no tree, so memory stays flat."""

    def __init__(self, url: str) -> None:
        self.sitemap = Sitemap()
        self._bases = [url]  # of each open element
        self._base = url  # of the open entry's link
        self._root: str | None = None
        self._depth = 0
        self._entry = ""  # the name of the open entry, if any
        self._entry_depth = 0
        self._namespace = ""
        self._field = ""  # the name of the entry's open child, if it is one that counts
        self._text = ""
        self._hrefs: list[str] = []
        self._values: dict[str, str] = {}

    def read_lines(self, chunks: Iterable[bytes]) -> None:
        rest, wrote = b"", False
        for chunk in chunks:
            *lines, rest = (rest[: limits.URL_LENGTH + 1] + chunk).replace(b"\r", b"\n").split(b"\n")
            for line in filter(None, lines):
                wrote |= self._add_line(line)
        wrote |= self._add_line(rest)
        if wrote and not self.sitemap.pages:
            raise _Stop(Outcome.PARSE_ERROR, "it is no sitemap: neither XML nor a list of URLs")

    def _add_line(self, line: bytes) -> bool:
        text = line.decode("utf-8", "replace").strip()
        if text[:4].lower() == "http":
            self._add(self.sitemap.pages, resolve(text), None)
        return bool(text)

    def read_xml(self, chunks: Iterable[bytes], encoding: str | None) -> None:
        parser = etree.XMLParser(  # type: ignore[call-overload]
            target=self, recover=True, resolve_entities=False, no_network=True, encoding=encoding
        )
        try:
            for chunk in chunks:
                # The parser never sees an entity, and the bare `&` that so many sitemaps have survives.
                parser.feed(_BARE_LESS_THAN.sub(b"&lt;", chunk.replace(b"&", b"&amp;")))
            parser.close()
        except etree.XMLSyntaxError as error:
            raise _Stop(Outcome.PARSE_ERROR, f"the sitemap is not XML: {error.msg}") from None
        finally:
            cut = self._depth > 0
            if cut and self._entry:
                if self._field and self._text.rstrip().endswith("/") and not self._hrefs:
                    self._hrefs.append(self._text)
                self._end_entry()
        if self._root not in _ROOTS and not (self.sitemap.pages or self.sitemap.sitemaps):
            cause = f"its root is <{self._root}>" if self._root else "it is not XML"
            raise _Stop(Outcome.PARSE_ERROR, f"it is no sitemap: {cause}")
        if cut:
            raise _Stop(Outcome.CUT_BODY, f"the sitemap ends before its </{self._root}>")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _NESTING:
            raise _Stop(Outcome.TOO_LARGE, f"the sitemap is nested more than {_NESTING} deep")
        del self._bases[self._depth :]
        base = self._bases[-1]
        if _XML_BASE in attributes:
            base = resolve(attributes[_XML_BASE], base) or base
        self._bases.append(base[: limits.URL_LENGTH])
        if self._entry and self._depth > self._entry_depth + 1:
            return
        namespace, _, name = tag.lower().rpartition("}")
        if self._root is None:
            self._root = name
        if not self._entry or (name in ("link", "loc") and "link" not in self._values):
            self._base = self._bases[-1]
        if not self._entry:
            # An RSS channel's logo has a <url> too.
            if name in _ENTRIES and (name in ("item", "entry") or self._root not in ("rss", "rdf", "feed")):
                self._entry, self._entry_depth, self._namespace = name, self._depth, namespace
            self._text = ""
            return
        self._text = ""
        # <image:loc> and <xhtml:link> are of another namespace, and no pages.
        self._field = name if namespace == self._namespace or name in _DATES else ""
        if self._field == "link" and "href" in attributes:
            if attributes.get("rel", "alternate") == "alternate":
                self._values.setdefault("link", attributes["href"].replace("&#38;", "&"))  # libxml2's doing
            self._field = ""

    def data(self, text: str) -> None:
        if self._entry and len(self._text) <= 4 * limits.URL_LENGTH:
            self._text = self._text + text if self._text else text.lstrip()

    def end(self, tag: str) -> None:
        self._depth -= 1
        if not self._entry or self._depth > self._entry_depth:
            return
        if self._depth < self._entry_depth:
            if not self._values and self._text.startswith("http"):  # a URL with no <loc> around it
                self._hrefs = self._hrefs or [self._text]
            self._end_entry()
        elif self._field == "loc":
            self._hrefs.append(self._text)
            if len(self._hrefs) > limits.LINKS_PER_PAGE:
                self._end_entry()
        elif self._field in ("link", "guid", *_DATES) and self._text:
            self._values.setdefault(self._field, self._text)
        self._field = self._text = ""

    def close(self) -> None:
        pass

    def _end_entry(self) -> None:
        hrefs, values, kind = self._hrefs, self._values, self._entry
        self._hrefs, self._values, self._entry = [], {}, ""
        guid = values.get("guid", "")
        date = next((values[name].strip()[:100] for name in _DATES if name in values), None)
        for href in hrefs or [values.get("link") or (guid if guid.startswith("http") else "")]:
            if href := _XML_ESCAPE.sub(lambda escape: html.unescape(escape[0]), href).strip():
                listed = self.sitemap.sitemaps if kind == "sitemap" else self.sitemap.pages
                self._add(listed, resolve(href, self._base), date)

    def _add(self, listed: list[Entry], url: str | None, date: str | None) -> None:
        if url is None:
            return
        if len(self.sitemap.pages) + len(self.sitemap.sitemaps) >= limits.LINKS_PER_PAGE:
            raise _Stop(Outcome.TOO_LARGE, f"the sitemap lists more than {limits.LINKS_PER_PAGE:,} URLs")
        listed.append((url, date))
