"""Runs as they go on, their failures and their notifications, in Chromium."""

import csv
import threading
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support import receivers
from tests.support.server import Reply
from tests.support.server import page as html
from tests.ui.consoles import BOX_OF_WORD, NARROW

pytestmark = pytest.mark.long

LONG_NAME = "a_shop_with_a_name_that_goes_on_and_on_and_on_and_on_for_ever"


class GatedShop:
    """A shop of one page, which answers only while its gate is open."""

    def __init__(self, server):
        self.server, self.gate, self.asked = server, threading.Event(), threading.Event()
        self.file = receivers.SITE.format(url=server.url)
        self.offer(lamp=10)

    def offer(self, **prices):
        """Closes the gate."""
        self.gate.clear()
        self.asked.clear()
        receivers.stock(self.server, **prices)
        body = self.server.pages["/shop"]

        def answer(_):
            self.asked.set()
            self.gate.wait(60)
            return body

        self.server.pages["/shop"] = answer


@pytest.fixture
def gated(serve):
    yield (shop := GatedShop(serve()))
    shop.gate.set()


@pytest.fixture
def endless(serve):
    site = serve()
    site.fallback = lambda hit: "" if "robots" in hit.path else html("More", *(hit.path + n for n in "12"))
    return site


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def state(page):
    return page.locator("#state .badge")


def assert_fits(page):
    """No button lies beyond the window's edges, and the page does not scroll sideways."""
    boxes = [each.bounding_box() for each in page.locator("main :is(button, .button):visible").all()]
    assert boxes and all(0 <= box["x"] <= NARROW["width"] - box["width"] for box in boxes), page.url
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"], page.url


def test_every_page_follows_a_run_and_keeps_what_is_in_hand(shared, gated, page):
    shared.write("followed.yaml", gated.file)
    url = f"{shared.url}sites/followed/"
    shared.post("sites/followed/crawl")
    page.goto(f"{url}items")
    expect(page.locator(".empty")).to_contain_text("A run is open")
    gated.gate.set()
    expect(page.locator("tbody a")).to_have_text(["Lamp"])
    expect(state(page)).to_have_text("ok")
    item = shared.origin + page.locator("tbody a").get_attribute("href")

    gated.offer(lamp=8, desk=50)
    shared.post("sites/followed/crawl")
    addresses = (shared.url, url, f"{url}items?q=8", f"{url}changes", item, f"{url}failures")
    sites, run, search, changes, one, failures = tabs = [page.context.new_page() for _ in addresses]
    for tab, address in zip(tabs, addresses, strict=True):
        tab.goto(address)
        expect(tab.locator("#state .badge, #row-followed .badge")).to_have_text("running")
    run.get_by_label("Why was a URL").fill("half typed")
    changes.get_by_text("Download", exact=True).click()
    changes.get_by_role("link", name="CSV").focus()
    searches = []
    search.on("request", lambda request: searches.append(request.url) if "q=8" in request.url else None)
    for _ in range(2):
        search.wait_for_event("response")
    assert not searches, "a search was made again, though nothing had happened"

    gated.gate.set()
    for tab in tabs:
        expect(tab.locator("#state .badge, #row-followed .badge")).to_have_text("ok")
    expect(sites.locator("#items-followed")).to_have_text("2")
    expect(run.locator("#changes")).to_have_text("1 new 1 changed")
    expect(search.locator("tbody tr", has_text="Lamp").locator("td.figure")).to_have_text("8")
    expect(changes.locator(".changes h2")).to_have_text(["Run 2", "Run 1"])
    expect(one.locator("#story b")).to_have_text(["Run 2", "Run 1"])
    expect(one.frame_locator("iframe").locator("u")).to_have_text(["8", "50"])
    expect(failures.locator("option")).to_contain_text(["Run 2"])
    expect(run.get_by_label("Why was a URL")).to_have_value("half typed")
    expect(changes.get_by_role("link", name="CSV")).to_be_focused()

    changes.keyboard.press("Escape")
    expect(changes.get_by_role("link", name="CSV")).to_be_hidden()
    expect(changes.locator("#download")).to_be_focused()
    changes.get_by_label("Run", exact=True).focus()
    for key, runs in (("ArrowDown", ["Run 2"]), ("ArrowDown", ["Run 1"]), ("Home", ["Run 2", "Run 1"])):
        changes.keyboard.press(key)
        expect(changes.locator(".changes h2")).to_have_text(runs)


def test_stop_says_stopping_and_buttons_stay_in_a_narrow_window(shared, gated, page):
    shared.write(f"{LONG_NAME}.yaml", gated.file)
    page.set_viewport_size(NARROW)
    page.goto(shared.url)
    row = page.locator(f"#row-{LONG_NAME}")
    assert_fits(page)
    button(row, "Run").click()
    assert gated.asked.wait(30)
    assert_fits(page)
    button(page, "Stop").click()
    expect(state(page)).to_have_text("stopping")
    expect(button(page, "Stop")).to_be_disabled()
    top = page.locator("#actions").bounding_box()["y"]
    overview = page.context.new_page()
    overview.set_viewport_size(NARROW)
    overview.goto(shared.url)
    expect(overview.locator(f"#row-{LONG_NAME} .badge")).to_have_text("stopping")

    gated.gate.set()
    expect(page.locator("#run .notice")).to_contain_text("it was stopped")
    assert page.locator("#actions").bounding_box()["y"] == top
    expect(button(overview.locator(f"#row-{LONG_NAME}"), "Run")).to_be_visible()
    assert_fits(overview)
    for path in ("", "items", "changes", "failures", "repair"):
        page.goto(f"{shared.url}sites/{LONG_NAME}/{path}")
        assert_fits(page)


def test_a_run_is_paused_and_resumed_and_no_failed_stop_ends_it(shared, endless, page):
    sound = f"seeds: [{endless.url}/]\ndelay: 20ms\n"
    shared.write("long.yaml", sound)
    page.goto(f"{shared.url}sites/long/")
    button(page, "Run").click()
    button(page, "Pause").click()
    expect(page.locator("#paused")).to_contain_text("run 1 waits")
    expect(page.locator("#site")).to_have_attribute("data-live", "5")  # its crawl has ended

    shared.write("long.yaml", f"{sound}dealy: 1s\n")
    button(page, "Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("the run is still open")
    shared.write("long.yaml", sound)
    shared.post("sites/long/runs/7/stop")  # as from a page that shows another run
    page.goto(f"{shared.url}sites/long/")
    expect(page.locator("#problem")).to_have_count(0)
    answered = threading.Event()
    more, endless.fallback = endless.fallback, lambda hit: answered.set() or more(hit)
    button(page, "Resume").click()
    assert answered.wait(30)
    expect(state(page)).to_have_text("running")
    button(page, "Stop").click()
    expect(page.locator("#run header").first).to_contain_text("Run 1 partial")

    page.goto(shared.url)
    button(page, "Pause all").click()
    expect(page.locator("#row-long .badge")).to_have_text("paused")
    expect(button(page, "Run")).to_have_count(0)
    button(page, "Resume all").click()
    expect(page.locator("#row-long .badge")).to_have_text("partial")


def test_every_failed_page_of_an_earlier_run_is_listed_and_downloaded(shared, serve, page):
    broken = [quote(f"/כיסא/אלון/stühle {n:02}") for n in range(60)]
    pages = dict.fromkeys(broken, Reply(status=500)) | {
        "/shut": Reply(status=403),
        "/lost": Reply(status=404),
    }
    site = serve(pages | {"/": html("Home", *pages)})
    shared.write("failing.yaml", f"seeds: [{site.url}/]\ndelay: 0\nretries: 0\n")
    shared.command("crawl", "failing", status=1)
    site.pages |= dict.fromkeys(pages, html("Back"))
    shared.command("crawl", "failing")

    page.set_viewport_size(NARROW)
    page.goto(f"{shared.url}sites/failing/failures")
    expect(page.locator(".empty h2")).to_have_text("No failed pages")
    page.goto(f"{shared.url}sites/failing/runs/1")
    expect(page.locator("#run .notice").first).to_contain_text("mostly server error; gossamer retry")
    expect(page.locator(".legend")).to_contain_text("server error 60")
    assert_fits(page)
    page.get_by_role("link", name="and 57 more").click()
    links = page.locator(".failed-page a")
    expect(links).to_have_text([f"{site.url}/כיסא/אלון/stühle {n:02}" for n in range(50)])
    first, second = (links.first.evaluate(BOX_OF_WORD, word) for word in ("כיסא", "אלון"))
    assert (first["top"], first["left"]) < (second["top"], second["left"])
    assert_fits(page)
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#extent")).to_have_text("51 to 60 of 60")

    page.get_by_label("Cause").select_option("")
    expect(page.locator("#extent")).to_have_text("1 to 50")
    expect(page.locator("#not-counted")).to_contain_text("61 failed, and 1 was missing")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "failing-failures-1.csv"
    with open(download.value.path(), encoding="utf-8-sig") as file:
        assert {row["url"] for row in csv.DictReader(file)} == {site.url + path for path in pages}
    links.first.click()
    expect(page.locator("#answer")).to_contain_text("/כיסא/אלון/stühle 00")


def test_a_failing_receiver_is_shown_and_sent_to_again(shared, serve, page):
    hook = receivers.Endpoint(server := serve(), "/t0ps3cret")
    shared.write("told.yaml", receivers.site_file(server, {"to": hook.url}))
    receivers.stock(server, lamp=10)
    page.goto(f"{shared.url}sites/told/")
    expect(page.locator("#notifications")).to_contain_text("starts with the next run")
    shared.command("crawl", "told")
    receivers.stock(server, lamp=8)
    hook.status = 400
    shared.command("crawl", "told")

    page.goto(shared.url)
    page.get_by_role("link", name="A notification is failing").click()
    expect(page.locator(".receiver")).to_contain_text("It is owed run 2")
    expect(page.locator(".receiver .failed")).to_contain_text("400")
    assert "t0ps3cret" not in page.content()
    hook.take()
    hook.status = 200
    button(page, "Send now").click()
    expect(page.locator(".receiver .badge")).to_have_text("up to date")
    assert hook.take()
