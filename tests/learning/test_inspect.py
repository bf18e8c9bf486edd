import json
import socketserver
import subprocess
import sys
import threading
from itertools import pairwise
from pathlib import Path

import pytest

from gossamer.errors import GossamerError
from gossamer.learning.inspection.balance import imbalances
from gossamer.learning.inspection.registration import Registration, Registries, registration
from gossamer.operations.cost import estimate
from gossamer.operations.inspect import inspect_site
from tests.support.server import Reply, page
from tests.support.web import dns  # noqa: F401

pytestmark = pytest.mark.usefixtures("dns")  # no name can be looked up for real

HOME = """<html><head><title>Shop \x9b2J[red]</title><meta charset=iso-8859-1>
<meta name=generator content="WordPress 6.4.2"><meta property="og:title" content=Shop>
<link rel=alternate type=application/rss+xml href=/feed><script src=/js/jquery-3.7.1.min.js></script>
<script type=application/ld+json>{"@type": "Product", "offers": {"@type": "Offer"}}</script></head>
<body><div itemscope itemtype="https://schema.org/Review">We left Drupal, React and /_next/static/ behind.
</div></div></body></html>"""
RDAP = {
    "events": [{"eventAction": "registration", "eventDate": "2001-02-03T04:05:06Z"}],
    "entities": [{"roles": ["registrar"], "vcardArray": ["vcard", [["fn", {}, "text", "Names Ltd"]]]}],
    "nameservers": [{"ldhName": "NS1.SHOP.MOCK"}],
}


def inspect(url, **options):
    return inspect_site(url, **{"delay": 0, "registries": None, **options})


def command(*arguments):
    program = Path(sys.executable).with_name("gossamer")
    return subprocess.run([program, "inspect", *arguments, "--delay", "0"], capture_output=True, text=True)


def sitemap(site, paths, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{site.url}{path}</loc></{kind}>" for path in paths)
    return Reply(f"<{root}>{entries}</{root}>", type="application/xml")


@pytest.fixture
def shop(serve):
    site = serve({"/": Reply(HOME, headers={"X-Powered-By": "PHP/8.2.1", "Set-Cookie": "datadome=1"})})
    rules = "User-agent: other\nDisallow: /\n\nUser-agent: *\nDisallow: /basket\nDisallow: /*?sort=\n"
    site.pages |= {
        "/robots.txt": f"{rules}Crawl-delay: 0.02\nSitemap: {site.url}/index.xml",
        "/index.xml": sitemap(site, ["/a.xml", "/b.xml", "/index.xml"], "sitemap"),
        "/a.xml": sitemap(site, [f"/p/{n}" for n in range(300)]),
        "/b.xml": sitemap(site, [f"/p/{n}" for n in range(200, 500)]),
        "/feed": f"<rss><channel><item><link>{site.url}/news</link></item></channel></rss>",
    }
    return site


@pytest.fixture
def registries(serve):
    """A bootstrap file, an RDAP server for .mock, and one WHOIS server that is also the root."""
    records = {"plain": "whois: localhost\n", "mock": "status: ACTIVE\n"}

    class Whois(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(records.get(self.rfile.readline().decode().strip(), "No match\n").encode())

    rdap = serve({"/domain/shop.mock": Reply(json.dumps(RDAP), type="application/rdap+json")})
    rdap.pages["/dns.json"] = Reply(
        json.dumps({"services": [[["mock"], [f"{rdap.url}/"]]]}), type="application/json"
    )
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Whois) as whois:
        threading.Thread(target=whois.serve_forever, args=(0.01,), daemon=True).start()
        yield (
            Registries(f"{rdap.url}/dns.json", "127.0.0.1", whois.server_address[1], private=True),
            rdap,
            records,
        )
        whois.shutdown()


def test_a_site_with_sitemaps(shop):
    report = inspect(shop.url)
    assert (report.robots.allowed, report.robots.delay) == (True, 0.02)
    assert report.robots.forbidden == ["/basket", "/*?sort="]
    assert (report.size.certainty, report.size.pages) == ("exactly", 500)
    assert (report.crawl.seconds, report.crawl.aws_dollars) == (10, estimate(500, 0.02))
    assert [(feed.url, feed.pages) for feed in report.feeds] == [(f"{shop.url}/feed", 1)]
    found = {technology.name: technology.version for technology in report.technologies}
    assert found == {"WordPress": "6.4.2", "PHP": "8.2.1", "jQuery": "3.7.1", "DataDome": None}
    assert (report.page.charset, report.page.charset_from) == (
        "utf-8",
        "the header, though the page says cp1252",
    )
    assert report.page.structured_data == {
        "JSON-LD": {"Product": 1, "Offer": 1},
        "Microdata": {"Review": 1},
        "Open Graph": {"og:title": 1},
    }
    assert report.unreachable == {}


def test_the_command_prints_text_or_json(shop):
    text = command(shop.url).stdout
    assert "Size          500 pages, by its sitemaps" in text
    assert "line 6: </div> closes nothing" in text
    assert "an address or private name is not registered" in text
    assert "\x9b" not in text
    assert json.loads(command(shop.url, "--json").stdout)["size"]["pages"] == 500


def test_a_large_index_is_sampled(serve):
    site = serve({"/": page("Home")})
    site.pages["/sitemap.xml"] = sitemap(site, [f"/{n}.xml" for n in range(200)], "sitemap")
    site.fallback = lambda hit: sitemap(site, [f"{hit.path}/{n}" for n in range(50)])
    site.pages["/robots.txt"] = ""
    size = inspect(site.url).size
    assert (size.certainty, size.pages) == ("about", 10_000)
    assert len(site.log) < 15


def test_a_sample_crawl_obeys_robots_txt_and_its_delay(serve):
    site = serve({f"/p/{n}": page("Item", "/") for n in range(3)})
    site.pages["/"] = page("Home", *site.pages, "/private", "/gone", "/photo.jpg", "https://other.example/")
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1"
    size = inspect(site.url).size
    assert (size.certainty, size.pages) == ("exactly", 4)
    assert "/private" not in site.paths()
    assert min(later.at - earlier.at for earlier, later in pairwise(site.log[1:])) > 0.05


def test_a_sample_spends_its_pages_on_listings(serve):
    site = serve()
    for n in range(30):
        site.pages[f"/list/{n}"] = page("List", *(f"/p/{n}{m:02}" for m in range(20)), f"/list/{n + 1}")
    site.fallback = lambda hit: page("Item") if hit.path.startswith("/p/") else Reply(status=404)
    size = inspect(f"{site.url}/list/0", sample=10).size
    assert (size.certainty, size.pages) == ("at least", 9 * 21 + 1)


def test_a_delay_of_a_day_is_not_waited_for(serve):
    site = serve({"/": page("Home", "/a", "/b"), "/robots.txt": "User-agent: *\nCrawl-delay: 86400"})
    report = inspect(site.url)
    assert (report.size.certainty, report.size.pages, report.crawl.seconds) == ("at least", 3, 3 * 86400)
    assert list(site.paths()) == ["/"]


def test_the_rest_is_reported_when_a_part_is_not_reached(shop):
    shop.pages["/"] = Reply("busy", 503, {"CF-Ray": "1"})
    shop.pages["/b.xml"] = Reply(status=500)
    report = inspect(shop.url)
    assert "503" in report.unreachable["page"]
    assert [technology.name for technology in report.technologies] == ["Cloudflare"]
    assert (report.size.certainty, report.size.pages) == ("at least", 300)


def test_a_site_that_forbids_everything(serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /", "/": page("Home")})
    report = inspect(site.url)
    assert (report.robots.allowed, report.page) == (False, None)
    assert not site.paths()


def test_a_site_that_is_down(serve):
    run = command(serve({"/robots.txt": Reply(status=503)}).url)
    assert run.returncode == 1
    assert "robots.txt    not reached" in run.stdout


@pytest.mark.parametrize(
    ("html", "problems"),
    [
        ("<ul><li><p>a<li>b</ul><!-- <div> --><script>'</div>'</script><a title='<b>'></a>", []),
        ("<main>\n<div>\n</main>", [(2, "<div> is still open at the </main> of line 3")]),
        ("<DIV></div></table><form>", [(1, "</table> closes nothing"), (1, "<form> is never closed")]),
        ("</body>\n</html><div></div>", [(1, "content follows </body>")]),
    ],
)
def test_unbalanced_tags(html, problems):
    assert [(found.line, found.problem) for found in imbalances(html)] == problems


def test_rdap_finds_the_registered_name_under_a_subdomain(registries):
    found = registration("www.eu.shop.mock", registries[0])
    assert found == Registration(
        "shop.mock", "RDAP", "Names Ltd", None, "2001-02-03", None, ["ns1.shop.mock"]
    )


def test_whois_where_there_is_no_rdap(registries):
    where, _, records = registries
    records["shop.co.plain"] = (
        "% Terms: none\r\nRegistrar:\r\n    Names Ltd\r\nRegistrant Organization: Shop Ltd\r\n"
        "Registry Expiry Date: 2030-01-02T00:00:00Z\r\nName Server: NS1.SHOP.PLAIN\r\n"
    )
    found = registration("shop.co.plain", where)
    assert found == Registration(
        "shop.co.plain", "WHOIS", "Names Ltd", "Shop Ltd", None, "2030-01-02", ["ns1.shop.plain"]
    )


@pytest.mark.parametrize(
    "answer", [Reply(status=503), "not JSON", "[1]", '{"entities": [7]}', Reply(status=404)]
)
def test_a_registry_that_does_not_help(registries, answer):
    where, rdap, _ = registries
    rdap.pages["/domain/shop.mock"] = answer
    with pytest.raises(GossamerError, match=r"RDAP: .+; WHOIS: \.mock has no server"):
        registration("shop.mock", where)


def test_registries_at_private_addresses_are_refused_by_default(registries):
    where, rdap, _ = registries
    with pytest.raises(GossamerError, match=r"RDAP: .*not a public address.*WHOIS: .*not a public address"):
        registration("shop.mock", where._replace(private=False))
    assert rdap.log == []


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "localhost", "intranet", "shop.test", "a.b.internal"])
def test_what_no_registry_is_asked_about(registries, host):
    assert registration(host, registries[0]) is None
    assert registries[1].log == []


def test_the_registration_is_reported_though_the_site_is_not_reached(registries):
    report = inspect("http://shop.mock/", registries=registries[0])
    assert "cannot find the address" in report.unreachable["page"]
    assert report.registration.registrar == "Names Ltd"
