"""Whole crawls of pages that need a browser. `make prove-apps` runs the slow ones."""

import gzip
import json

import pytest

from gossamer.errors import GossamerError
from gossamer.extract.bot_walls import shell_behind_menus
from gossamer.extract.document import Document
from gossamer.frontier import chunks
from gossamer.model import Response
from gossamer.operations import history, why
from gossamer.operations.learn import learn_site
from gossamer.operations.parse_preview import parse_page
from gossamer.stages.fetch import handler
from gossamer.web.browser import actions
from tests.support.members import Members
from tests.support.pdfs import line, pdf
from tests.support.server import Reply, page, redirect
from tests.web.test_apps import FORM, LIST, api, listing
from tests.web.test_browser import impatient, needs_chromium  # noqa: F401
from tests.web.test_crawls import secret

slow = pytest.mark.slow
APP = """<!doctype html><title>App</title><div id=app></div><script>
app.innerHTML = `<h1>At ${location.hash || 'home'}</h1><a href="#/">home</a> <a href="#/a">a</a>
  <a href="./#!/b">b</a> <a href="#/a#part">part</a> <a href="#section">section</a> <a href="#/p?id=2">2</a>`;
</script>"""
TITLES = "delay: 0\ntargets: {page: {fields: {title: h1}}}"


def titles(crawler, server):
    return {item["_url"].removeprefix(server.url): item["title"] for item in crawler.items()}


@slow
@needs_chromium
@pytest.mark.parametrize("render", ["true", "auto"])
def test_routes_are_pages(crawler, serve, render):
    server = serve({"/": Reply(APP)})
    assert crawler.run(f"seeds: ['{server.url}/']\nrender: {render}\n{TITLES}").verdict == "ok"
    expected = {"/": "At home", "/#/a": "At #/a", "/#!/b": "At #!/b", "/#/p?id=2": "At #/p?id=2"}
    assert titles(crawler, server) == expected
    states = [crawler.why(f"{server.url}/{fragment}").state for fragment in ("#/a", "#section", "#/z")]
    assert states == ["ok", "ok", "not_seen"]
    assert b"At #/a" in why.archived(crawler.datastore, crawler.name, f"{server.url}/#/a").body
    assert [
        row["title"] for row in history.history(crawler.datastore, crawler.name, f"{server.url}/#/a")
    ] == ["At #/a"]
    for mode in ("full", "full", "reparse"):
        assert crawler.run(mode=mode).verdict == "ok"
        assert titles(crawler, server) == expected and not crawler.changes()
    previewed = parse_page(crawler.sites[crawler.name], f"{server.url}/#/a")
    assert previewed.items[0]["title"] == "At #/a" and f"{server.url}/#!/b" in previewed.links


@slow
@needs_chromium
def test_a_route_survives_redirects(local, serve):
    app = serve({"/app": redirect("/app/", 301), "/app/": Reply(APP)})
    old = serve({"/": redirect(app.url + "/app/", 301)})
    app.pages["/"] = Reply("<script>location = '/app/#/z'</script>")
    app.pages["/near"] = redirect("/app#/near")
    old.pages |= {
        "/far": redirect(app.url + "/app#/far"),
        "/js": Reply(f"<script>location = '{app.url}/app/#/js'</script>"),
    }
    seeds = [
        f"{app.url}/app#/x",
        f"{old.url}/#/y",
        app.url,
        f"{app.url}/near#/old",
        f"{old.url}/far",
        f"{old.url}/js",
    ]
    local.run(f"seeds: {seeds}\nrender: true\nfollow: []\n{TITLES}")
    assert titles(local, app) == {f"/app/#/{to}": f"At #/{to}" for to in ("x", "y", "z", "near", "far", "js")}


@slow
@needs_chromium
def test_a_site_is_learned_from_saved_routes(local, serve, tmp_path):
    views = {
        "": "<ul><li><a href=#/p/1>Lamp</a><li><a href=#/p/2>Stool</a></ul><a href=#/page/2>Next</a>",
        "#/page/2": "<ul><li><a href=#/p/3>Jug</a></ul>",
        **{f"#/p/{n}": f"<h1>Thing {n}</h1><p class=price>{n}9 each</p>" for n in (1, 2, 3)},
    }
    server = serve({"/": Reply(f"<body><script>document.write({json.dumps(views)}[location.hash])</script>")})
    saved = [tmp_path / "list.html", tmp_path / "detail.html"]
    for path, route in zip(saved, ("", "#/p/1"), strict=True):
        path.write_text(views[route])
    learned = learn_site(
        [str(saved[0])],
        ["Lamp", "Stool", "name=Thing 1"],
        details=[str(saved[1])],
        urls=[server.url, f"{server.url}/#/p/1"],
    )
    local.run(learned.site_file + "delay: 0\n")
    assert sorted(item["name"] for item in local.items()) == ["Thing 1", "Thing 2", "Thing 3"]


@slow
@needs_chromium
def test_an_item_goes_on_to_its_next_route(local, serve):
    code = """const n = +location.hash.slice(2) || 1;
        document.write(`<p>Part ${n}</p>` + (n < 3 ? `<a href="#/${n + 1}">on</a>` : '<a href=#top>'))"""
    server = serve({"/": Reply(f"<body><script>{code}</script>")})
    local.run(
        f"""
        seeds: [{{url: '{server.url}/', render: true}}]
        delay: 0
        follow: []
        targets: {{story: {{next: a, fields: {{parts: {{css: p, paged: ' '}}}}}}}}
        """
    )
    assert local.fields() == [{"parts": "Part 1 Part 2 Part 3"}]


def test_with_no_browser_a_route_is_no_page(local, serve):
    server = serve({"/": page("Home", "#/a", "/b#!/c", body="<h1>Home</h1>"), "/b": Reply("<h1>B</h1>")})
    local.run(f"seeds: ['{server.url}/#/start']\n{TITLES}")
    assert set(titles(local, server)) == {"/", "/b"} and server.paths()["/"] == 1
    assert local.why(f"{server.url}/b#!/c").state == "ok"


@slow
@needs_chromium
@pytest.mark.parametrize("age", ["", "age: 1d"])
def test_a_list_cut_short_is_partial_and_loses_nothing(crawler, serve, age):
    lists = listing(serve, pages=4)
    server = serve({"/": page("Home", "/list"), "/list": lists.pages["/"], "/api": api(4)})
    site = f"""
        seeds: ['{server.url}/']
        delay: 0
        targets:
          lamp:
            match: /list
            each: li
            key: name
            fields: {{name: {{xpath: .}}}}
            render: {{actions: [{{click: button, repeat: true}}]}}
            {age}
        """
    assert crawler.run(site).verdict == "ok" and len(crawler.items()) == 12
    server.pages["/api"] = lambda hit: Reply("no", status=403) if "page=4" in hit.path else api(4)(hit)
    for refetch in (True, False, False):
        assert crawler.run(refetch=refetch).verdict == "partial"
        assert len(crawler.items()) == 12 and not crawler.changes()
    server.pages["/api"] = api(4)
    assert crawler.run(refetch=True).verdict == "ok" and not crawler.changes()


@slow
@needs_chromium
def test_a_list_that_outlasts_the_timeout_is_partial(local, serve, monkeypatch):
    monkeypatch.setattr(actions, "MOST_REPEATS", 10**6)
    report = local.run(
        f"""
        seeds: ['{listing(serve, pages=10**6).url}/']
        timeout: 4s
        render: {{actions: [{{click: button, repeat: true}}]}}
        targets: {{lamp: {{each: li, fields: {{name: {{xpath: .}}}}}}}}
        """
    )
    assert report.verdict == "partial" and len(local.items()) > 3
    assert list(report.reasons) == [
        "on 1 page a list was cut short, as the `timeout` ran out: click: button; raise `timeout`"
    ]


@slow
@needs_chromium
@pytest.mark.parametrize("off", ["disabled = true", "setAttribute('disabled', '')", "className = 'disabled'"])
def test_a_custom_button_that_is_disabled_is_not_clicked(local, serve, off):
    code = f"rows.innerHTML += '<li>' + ++n; if (n == 2) this.{off}"
    server = serve(
        {"/": Reply(f'<script>n = 0</script><ul id=rows></ul><x-more onclick="{code}">More</x-more>')}
    )
    report = local.run(
        f"""
        seeds: ['{server.url}/']
        render: {{actions: [{{click: x-more, repeat: true}}]}}
        targets: {{row: {{each: li, fields: {{name: {{xpath: .}}}}}}}}
        """
    )
    assert (report.verdict, len(local.items())) == ("ok", 2)


@needs_chromium
def test_a_pdf_is_not_shown_to_the_browser(local, serve):
    manual = pdf([line("Kettle manual", 720, 24, "bold"), line("Fill it with water.", 660)])
    server = serve({"/a": Reply(manual, type="application/pdf"), "/b": Reply(manual, type="text/html")})
    seeds = [{"url": server.url + path, "render": True} for path in ("/a", "/b")]
    local.run(f"seeds: {json.dumps(seeds)}\nformat: pdf\n{TITLES}")
    assert titles(local, server) == {"/a": "Kettle manual", "/b": "Kettle manual"}


MENUS = (
    "<header><nav>"
    + "<a href=/>Home and garden</a>" * 40
    + "</nav></header>%s<footer>All rights reserved</footer>"
)


@pytest.mark.parametrize(
    ("middle", "is_shell"),
    [
        ("<h1>Lamps</h1><div id=root></div><script src=/a.js></script>", True),
        ("<app-root><p>Loading…</p></app-root><script src=/a.js></script>", True),
        ("<main></main>", False),
        ("<main><h1>Lamp</h1></main><div id=dialog></div><script src=/a.js></script>", False),
        (f"<p>{'words ' * 99}</p><div id=app></div><script src=/a.js></script>", False),
    ],
)
def test_menus_do_not_hide_a_shell(middle, is_shell):
    response = Response(
        "https://shop.example/", 200, [("Content-Type", "text/html")], (MENUS % middle).encode()
    )
    assert bool(shell_behind_menus(Document(response))) == is_shell


@slow
@needs_chromium
def test_auto_renders_a_shell_behind_menus_and_keeps_one_that_stays_so(crawler, serve):
    server = serve(
        {
            "/": Reply(
                MENUS
                % "<div id=app></div><script>app.innerHTML = '<h1>Built</h1><a href=/bare>on</a>'</script>"
            ),
            "/bare": Reply(MENUS % "<h1>Bare</h1><div id=app></div><script>0</script>"),
        }
    )
    crawler.define(f"seeds: ['{server.url}/']\nrender: auto\n{TITLES}")
    for mode in ("full", "full", "reparse"):
        assert crawler.run(mode=mode).verdict == "ok" and not crawler.changes(since=1)
        assert titles(crawler, server) == {"/": "Built", "/bare": "Bare"}
        assert crawler.why(f"{server.url}/bare").state != "empty_shell"
    assert parse_page(crawler.sites[crawler.name], f"{server.url}/bare").items[0]["title"] == "Bare"


@slow
@needs_chromium
def test_captures_and_screenshots_outlive_the_browser(crawler, serve):
    noise = """<canvas></canvas><script>const pen = document.querySelector('canvas').getContext('2d');
        pen.fillText(Math.random(), 9, 9)</script>"""
    server = listing(serve, extra=noise)
    site = f"""
        seeds: ['{server.url}/']
        delay: 0
        render:
          actions: [{{click: button, repeat: true}}]
          capture: /api
          screenshot: true
          script: return 7
        targets:
          list:
            fields:
              names: {{captured: true, json: 'names[]', many: true}}
              picture: {{screenshot: true}}
              result: {{expr: script_result}}
          lamp:
            each: {{captured: page=2, json: 'names[]'}}
            fields: {{name: {{expr: value}}}}
        """
    crawler.run(site)
    [item] = crawler.fields("list")
    assert len(item["names"]) == 9 and item["result"] == 7
    assert sorted(lamp["name"] for lamp in crawler.fields("lamp")) == ["lamp 2-0", "lamp 2-1", "lamp 2-2"]
    files = crawler.blobs("files/")
    assert list(files) == [item["picture"]] and files[item["picture"]].startswith(b"\x89PNG")
    for _ in range(2):
        crawler.run()
        assert crawler.why(server.url).state == "unchanged" and not crawler.changes()
    asked = len(server.log)
    crawler.run(
        site.replace("result:", "last: {captured: page=3, json: last}\n              result:"), mode="reparse"
    )
    assert crawler.fields("list") == [item | {"last": True}] and len(server.log) == asked
    assert crawler.blobs("files/") == files
    server.pages["/"] = Reply(LIST % "" + noise + "<p>Sale")
    crawler.run()
    assert crawler.blobs("files/") != files and not crawler.changes()


@slow
@needs_chromium
def test_a_filled_secret_is_stored_nowhere(crawler, serve, monkeypatch):
    password = secret(crawler, monkeypatch, "PASSWORD", "hunter-2-hunter")
    server = serve({"/": Reply(FORM), "/found": lambda hit: Reply(f"<h1>{hit.path}</h1>")})
    steps = json.dumps([{"select": {"select": "l"}}, {"fill": {"input": password}}, {"press": "enter"}])
    crawler.run(f"seeds: [{{url: '{server.url}/', render: {{actions: {steps}}}}}]\n{TITLES}")
    assert "/found?q=hunter-2-hunter&size=l" in server.paths()
    assert crawler.fields() == [{"title": "/found?q=REDACTED&size=l"}]
    archive = b"".join(map(gzip.decompress, crawler.blobs("archive/").values()))
    assert b"hunter" not in archive + repr((crawler.items(), crawler.why(server.url))).encode()


@needs_chromium
def test_open_shadow_roots_are_part_of_the_page(local, serve):
    cards = """<x-card><span slot=name>Lamp</span>Bright<i slot=none>unshown</i></x-card><script>
    const define = (name, html) => customElements.define(name, class extends HTMLElement {
        constructor() { super(); this.attachShadow({mode: 'open'}).innerHTML = html } });
    define('x-price', '<b class=price>$<slot></slot></b>');
    define('x-card', `<h2><slot name=name>Unnamed</slot></h2><p><slot></slot></p>
        <x-price><slot name=price>9</slot></x-price><a href=/more>More</a>`);
    </script>"""
    server = serve({"/": Reply(cards), "/more": Reply("plain", type="text/plain")})
    local.run(
        f"""
        seeds: [{{url: '{server.url}/', render: true}}]
        delay: 0
        targets:
          card: {{fields: {{all: x-card, name: x-card h2, price: .price, own: x-card > span}}}}
        """
    )
    [card] = local.fields()
    assert card.pop("all").split() == ["Lamp", "Bright", "$9More"]
    assert card == {"name": "Lamp", "price": "$9", "own": "Lamp"} and "/more" in server.paths()


@slow
@needs_chromium
def test_auto_renders_only_shells_and_remembers_which(crawler, serve, monkeypatch):
    queues, visit = set(), handler._visit

    def watched(context, settings, run, turn, host, pacer, wanted, *rest):
        queues.update((entry.request.shell, turn.render) for entry, _ in wanted if chunks.is_real(turn.host))
        return visit(context, settings, run, turn, host, pacer, wanted, *rest)

    monkeypatch.setattr(handler, "_visit", watched)
    shell = "<title>App</title><div id=app></div><script src=/app.js></script>"
    code = "app.innerHTML = '<h1>Built</h1><a href=/deep>deep</a>'"
    plain = "<h1>Plain</h1><a href=/shell>shell</a><script src=/unwanted.js></script>"
    pages = {"/": Reply(plain), "/shell": Reply(shell), "/deep": Reply("<h1>Deep</h1>")}
    server = serve(pages | {"/app.js": Reply(code, type="text/javascript")})
    crawler.define(f"seeds: ['{server.url}/']\nrender: auto\n{TITLES}")
    for shell_requests in (2, 1, 1):
        server.log.clear()
        assert crawler.run().verdict == "ok"
        asked = server.paths()
        assert asked == {"/": 1, "/shell": shell_requests, "/app.js": 1, "/deep": 1}
        assert titles(crawler, server) == {"/": "Plain", "/shell": "Built", "/deep": "Deep"}
    assert queues == {(False, False), (True, True)}  # shells, and only they, took the browser's queue
    assert parse_page(crawler.sites[crawler.name], f"{server.url}/shell").items[0]["title"] == "Built"
    server.pages["/deep"] = Reply(shell)  # a plain page becomes a shell, in a planned run
    assert crawler.run().verdict == "ok" and titles(crawler, server)["/deep"] == "Built"
    server.pages["/shell"] = Reply("<h1>Served</h1><a href=/deep>deep</a><script src=/unwanted.js></script>")
    server.log.clear()
    crawler.run(refetch=True)
    assert titles(crawler, server)["/shell"] == "Served" and "/unwanted.js" not in server.paths()


@slow
@needs_chromium
@pytest.mark.parametrize(("refusal", "extra"), [("401", ""), ("redirect", ""), ("401", "/staff")])
def test_an_app_whose_data_is_refused_logs_in_again(crawler, serve, refusal, extra):
    shop = Members(serve(), refusal=refusal)
    app = f"""<h1>None</h1><script>if ('{extra}') fetch('{extra}');
        fetch('/api').then(got => got.json())
        .then(name => document.querySelector('h1').innerText = name)</script>"""
    shop.server.pages |= {
        "/": page("Shop", "/p/0", "/p/1"),
        "/p/0": app,
        "/p/1": app,
        "/staff": Reply(status=401),
    }
    shop.pages["/api"] = Reply('"Lamp"', type="application/json")
    shop.lasts = [99] if extra else [1]
    report = crawler.run(shop.site("concurrency: 1").replace("match: /p/,", "match: /p/, render: true,"))
    assert (report.verdict, crawler.fields(), shop.logins) == ("ok", [{"name": "Lamp"}] * 2, 2)


def test_auto_with_no_browser_says_so(local, serve):
    server = serve({"/": Reply(APP)})
    with pytest.raises(GossamerError, match="browser"):
        local.run(f"seeds: ['{server.url}/']\nrender: auto\nbrowser: /no/such/chromium")
    local.run(f"seeds: [{{url: '{server.url}/', render: auto}}]\ndelay: 0\nbrowser: /no/such/chromium")
    assert local.why(server.url).state == "no_browser"


def test_a_script_redirect_with_a_noscript_refresh_is_followed(local, serve):
    def forward(code, to, text=""):
        return Reply(
            f"<noscript><meta http-equiv=refresh content='1; url={to}'></noscript>"
            f"<script>{code}</script>{text}"
        )

    server = serve(
        {
            "/": forward('window.location.replace("latest/" + location.hash)', "latest/", "Redirecting..."),
            "/latest/": forward('location.href = "\\/real"', "/apology"),
            "/real": forward("if (!user) location = '/login'", "/apology", "<h1>Real</h1>" + "words " * 99),
        }
    )
    local.run(f"seeds: ['{server.url}/']\n{TITLES}")
    assert titles(local, server) == {"/real": "Real"}
    assert set(server.paths()) == {"/", "/latest/", "/real"}


@pytest.mark.parametrize(
    ("render", "error"),
    [
        ("sometimes", "`auto`"),
        ("{actions: [{clik: a}]}", "did you mean `click`"),
        ("{actions: [{click: a, wait: b}]}", "list each apart"),
        ("{actions: [{press: Enter, repeat: true}]}", "goes with `click`"),
        ("{actions: [{wait: 2s}]}", "not a time"),
        ("{actions: [{scroll: top}]}", "end"),
        ("{actions: [{click: '${env:X}'}]}", "secrets work only"),
        ("{capture: '*.json'}", "not a regex"),
    ],
)
def test_a_bad_option_is_named(local, render, error):
    with pytest.raises(GossamerError, match=error):
        local.define(f"seeds: [https://shop.example/]\nrender: {render}")
