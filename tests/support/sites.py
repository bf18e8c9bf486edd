"""Site files written inline, and applied to pages with no crawl."""

from pathlib import Path
from textwrap import dedent

import msgspec

from gossamer.model import Request, Response
from gossamer.sites.building import build
from gossamer.sites.loading import compile_text
from gossamer.sites.site import Compiled

URL = "https://shop.example/a/page"
HTML = "text/html; charset=utf-8"


def compiled(text, seeds=True):
    return compile_text(dedent(text) + (f"\nseeds: {URL}" if seeds else ""), Path("site.yaml"))


def site(text="", seeds=True):
    """Built from JSON, as a deployed site is."""
    return build(msgspec.json.decode(msgspec.json.encode(compiled(text, seeds)), type=Compiled))


def response(body, url=URL, type=HTML, headers=(), status=200):
    data = body.encode() if isinstance(body, str) else body
    return Response(url, status, [*([("Content-Type", type)] if type else []), *headers], data, 1_700_000_000)


def parse(text, body, request=None, **more):
    request = request or Request(more.get("url", URL), "key")
    return site(text).parse(request, response(body, **more))


def read(field, body, **more):
    """One field's value, and the notes that reading it left."""
    parsed = parse(f"targets:\n  t:\n    fields:\n      _: {{value: 1}}\n      f: {field}", body, **more)
    return parsed.items[0].fields["f"], parsed.notes


def value(field, body, **more):
    return read(field, body, **more)[0]


def urls(parsed):
    return [link.url.removeprefix("https://shop.example") for link in parsed.links]
