"""Sessions, proxies, secrets, limits and rendering, through whole crawls."""

import gzip
import itertools
import zlib
from urllib.parse import parse_qs

import boto3

from gossamer import limits
from tests.support.server import Reply, page, redirect
from tests.support.web import raw
from tests.web.test_browser import needs_chromium, shop

KEY, PASSWORD, SESSION = "key-4f9a1c77", "password-8d2e6b", "session-51c0de"
FORM = (
    "<form method=post><input type=hidden name=csrf value=x1><input name=user><input type=password name=pw>"
)


def secret(crawler, monkeypatch, name, value):
    if crawler.backend == "local":
        monkeypatch.setenv(name, value)
        return f"${{env:{name}}}"
    from aws_lambda_powertools.utilities import parameters

    parameters.clear_caches()
    boto3.client("ssm").put_parameter(Name=f"/gossamer/{name}", Value=value, Type="SecureString")
    return f"${{ssm:/gossamer/{name}}}"


def members_only(serve):
    """Its pages echo all that they can."""

    def log_in(hit):
        if parse_qs(hit.body.decode()) != {"csrf": ["x1"], "user": ["ada"], "pw": [PASSWORD]}:
            return FORM
        return redirect("/", **{"Set-Cookie": f"id={SESSION}; HttpOnly"})

    def inside(hit):
        if hit.headers["Cookie"] != f"id={SESSION}" or hit.headers["X-Key"] != KEY:
            return Reply(status=403)
        echo = f"{hit.path} {hit.headers['X-Key']} {PASSWORD}"
        headers = {"Set-Cookie": f"id={SESSION}; HttpOnly", "ETag": f'"{KEY}"'}
        return Reply(page("Inside", "/a", "/moved", "/broken", f"/b?key={KEY}", body=echo), headers=headers)

    routes = {"/moved": lambda hit: redirect(f"/c?{hit.path.partition('?')[2]}"), "/login": log_in}
    broken = {"/broken": lambda hit: Reply(hit.path, 500)}
    return serve(dict.fromkeys(["/", "/a", "/b", "/c"], inside) | routes | broken)


def login_site(server, key, password):
    return f"""
        seeds: ['{server.url}/']
        delay: 0
        retries: 0
        headers: {{X-Key: '{key}'}}
        params: {{key: '{key}'}}
        login: {{page: '{server.url}/login', data: {{user: ada, pw: '{password}'}}}}
        """


def unpacked(data):
    """The bytes, and whatever gzip members or zlib streams are among them."""
    parts = [data]
    for start in (
        at for at in range(len(data)) if data[at : at + 2] in (b"\x1f\x8b", b"x\x01", b"x\x5e", b"x\x9c")
    ):
        try:
            parts.append(zlib.decompressobj(47).decompress(data[start:]))
        except zlib.error:
            continue
    return b"".join(parts)


def watch_writes(crawler, monkeypatch):
    """Gives a function that returns all that was stored. On AWS that includes what was later deleted."""
    if crawler.backend == "local":
        return lambda: [path.read_bytes() for path in crawler.data.rglob("*") if path.is_file()]
    from botocore.client import BaseClient

    written, call = [], BaseClient._make_api_call

    def leaves(value):
        if isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from leaves(inner)
        else:
            yield value if isinstance(value, bytes) else str(value).encode()

    def recording(client, operation, arguments):
        written.extend(leaves(arguments))
        return call(client, operation, arguments)

    monkeypatch.setattr(BaseClient, "_make_api_call", recording)
    return lambda: written


def test_a_login_lasts_and_no_secret_is_stored(crawler, serve, monkeypatch, capfd):
    server = members_only(serve)
    key, password = secret(crawler, monkeypatch, "KEY", KEY), secret(crawler, monkeypatch, "PW", PASSWORD)
    written = watch_writes(crawler, monkeypatch)
    crawler.run(login_site(server, key, password))
    urls = sorted(item["_url"].removeprefix(server.url) for item in crawler.items())
    assert urls == ["/", "/a", "/b", "/c"]
    stored = b"".join(map(unpacked, written())) + "".join(capfd.readouterr()).encode()
    assert b"REDACTED" in stored and KEY.encode() not in stored and PASSWORD.encode() not in stored
    archive = b"".join(map(gzip.decompress, crawler.blobs("archive/").values()))
    assert b"Set-Cookie: id=;" in archive and SESSION.encode() not in archive


def test_a_wrong_password_ends_the_run(local, serve, monkeypatch):
    server = members_only(serve)
    report = local.run(login_site(server, KEY, secret(local, monkeypatch, "PW", "mistaken")))
    assert report.verdict == "bad" and "login_failed" in report.outcomes
    assert {hit.path.partition("?")[0] for hit in server.log} == {"/robots.txt", "/login"}


def test_a_missing_secret_is_the_runs_reason(local, serve):
    server = serve({"/": page("Home")})
    report = local.run(f"seeds: ['{server.url}']\nheaders: {{X-Key: '${{env:NOT_SET_ANYWHERE}}'}}")
    assert report.verdict == "bad" and "NOT_SET_ANYWHERE" in local.why(server.url).summary and not server.log


def test_the_delay_holds_across_a_pool_with_a_dead_proxy(crawler, serve, proxy):
    server, dead, alive = serve({"/": page("Home", "/1", "/2", "/3")}), proxy(), [proxy(), proxy()]
    server.pages |= dict.fromkeys(["/1", "/2", "/3"], page("Page"))
    dead.close()
    pool = [dead.url, alive[0].url, f"socks5://{alive[1].host}"]
    report = crawler.run(f"seeds: ['{server.url}']\ndelay: 150ms\nretries: 0\nproxies: {pool}")
    assert report.outcomes == {"ok": 4} and all(used.log for used in alive)
    assert min(b.at - a.at for a, b in itertools.pairwise(server.log)) > 0.1


def test_a_crawl_names_each_hostile_page_and_finishes(local, serve):
    head, forbidden = b"HTTP/1.1 200 OK\r\n", serve()
    bomb = gzip.compress(gzip.compress(bytes(limits.MB)) * 1000)
    hostile = {
        "/bomb": (Reply(bomb, headers={"Content-Encoding": "gzip, gzip"}), "too_large"),
        "/radio": (
            raw(head + b"Content-Type: audio/mpeg\r\n\r\n", endless=b"a", pause=0.02),
            "unwanted_type",
        ),
        "/trickle": (raw(head, endless=b"a", pause=0.02), "timeout"),
        "/loop": (redirect("/loop"), "bad_redirect"),
        "/wall": ("<h1>Please verify you are human</h1>", "bot_wall"),
        "/shell": ("<div id=root></div><script src=/app.js></script>", "empty_shell"),
    }
    server = serve({path: route for path, (route, _) in hostile.items()})
    server.pages["/"] = page("Home", *hostile, forbidden.url)
    local.run(f"seeds: ['{server.url}']\nhosts: ['*']\ndelay: 0\nretries: 0\ntimeout: 1s")
    assert [local.why(server.url + path).state for path in hostile] == [name for _, name in hostile.values()]
    assert local.why(forbidden.url).state == "private_address" and not forbidden.log
    assert [item["title"] for item in local.items()] == ["Home"]


@needs_chromium
def test_a_rendered_site(crawler, serve):
    server = shop(serve)
    crawler.run(
        f"""
        seeds: ['{server.url}/']
        delay: 0
        render: {{script: "document.querySelector('button').click(); return 7", wait_for: .p2}}
        targets: {{list: {{fields: {{names: {{css: li, many: true}}, result: {{expr: script_result}}}}}}}}
        """
    )
    assert crawler.fields() == [{"names": ["灯 1", "灯 2"], "result": 7}]


@needs_chromium
def test_a_rendered_spider(local, serve):
    server = shop(serve)
    script = f"""
        from pyspider.libs.base_handler import *

        class Handler(BaseHandler):
            crawl_config = {{"delay": 0, "allow_private": True}}

            def on_start(self):
                script = "function() {{ return 7; }}"
                self.crawl("{server.url}/#a", callback=self.read, fetch_type="js", js_script=script)

            def read(self, response):
                return {{"name": response.doc("li").text(), "result": response.js_script_result}}
        """
    local.run(script, "spider.py")
    assert local.fields() == [{"name": "灯 1", "result": 7}]
