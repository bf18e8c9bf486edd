"""The console as people use it, in Chromium."""

import csv
import socket

import pytest
from playwright.sync_api import expect

from tests.support.server import Reply
from tests.ui.consoles import click_on

pytestmark = pytest.mark.long

MARKUP = '<img src=x onerror="document.title=`ran`"><script>document.title=`ran`</script>'


def marked(page, mark):
    return page.frame_locator("#frame").locator(f"[data-gossamer-mark={mark}]")


def open_page(page, url):
    page.wait_for_load_state()
    page.get_by_label("Address of a page").fill(url)
    page.get_by_label("Address of a page").press("Enter")
    expect(page.locator("#lesson")).to_contain_text("Click a value")
    expect(page.locator("#item-count")).not_to_have_text("0")


def test_from_an_empty_folder_to_a_downloaded_csv(console, shop, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(console.url)
    page.get_by_role("link", name="Open the workbench").click()
    open_page(page, f"{shop.url}/catalog")
    assert list(console.folder.iterdir()) == []

    click_on(page, ".card .title", 0)
    click_on(page, ".card .title", 1)
    expect(page.locator("#lesson")).to_contain_text("12 values for new target item. Click one to exclude")
    expect(marked(page, "match")).to_have_count(10)
    click_on(page, ".card .title", 2)
    expect(page.locator("#lesson")).to_contain_text("11 values")
    expect(marked(page, "excluded")).to_have_text(shop.products[2].title)
    click_on(page, ".card .title", 2)
    expect(page.locator("#lesson")).to_contain_text("12 values")
    page.get_by_label("Field name").fill("product")
    page.get_by_role("button", name="Add field").click()
    expect(page.locator("#item-count")).to_have_text("12")

    editor = page.get_by_role("textbox", name="Site file")
    editor.press("Control+Home")
    editor.press_sequentially("delay:   0  # our own shop\n")
    click_on(page, ".card .price", 3)
    page.get_by_label("Read it as").select_option("number")
    page.get_by_label("Field name").press("Enter")  # it takes the suggested name
    expect(page.locator("#items th")).to_have_text(["product", "price"])

    page.get_by_label("Site name").fill("lamps")
    page.get_by_role("button", name="Save and run").click()
    expect(page.locator("#verdict")).to_have_text("ok")
    assert (console.sites / "lamps.yaml").read_text().startswith("delay:   0  # our own shop\nseeds:")

    page.get_by_role("link", name="Items 36").click()
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "lamps.csv"
    with open(download.value.path(), encoding="utf-8-sig") as file:
        rows = {row["product"]: float(row["price"]) for row in csv.DictReader(file)}
    assert rows == {product.title: product.price for product in shop.products}
    assert all(url.startswith(console.url) for url in asked)


def test_a_field_is_picked_and_saved_by_keyboard_and_a_conflict_is_asked_about(shared, serve, page):
    site = serve({"/": "<ul><li>Ash</li><li>Beech</li><li>Cedar</li></ul>"})
    page.goto(f"{shared.url}workbench/")
    open_page(page, site.url)
    page.locator("#glass").focus()
    for key in ("ArrowDown", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(marked(page, "match")).to_have_text("Cedar")
    page.keyboard.press("Tab")
    page.keyboard.type("tree\n")
    expect(page.locator("#items td")).to_have_text(["Ash", "Beech", "Cedar"])
    page.get_by_label("Site name").fill("trees")
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")

    file = shared.write("trees.yaml", "# someone else's\n")
    page.keyboard.press("Control+s")
    expect(page.locator("#unsaved")).to_contain_text("has changed on disk")
    assert file.read_text() == "# someone else's\n"
    page.get_by_role("button", name="Overwrite it").click()
    expect(page.locator("#unsaved")).to_be_hidden()
    assert "tree:" in file.read_text()


@pytest.fixture
def bystander():
    """A port that a hostile page points at. Even a bare connection to it would be waiting here."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


def hostile(url):
    return f"""<!doctype html><html><head><title>quiet</title>
    <meta http-equiv="refresh" content="0;url={url}/refresh"><base href="{url}/">
    <link rel="stylesheet" href="{url}/sheet"><link rel="preconnect" href="{url}">
    <link rel="prefetch" href="{url}/p">
    <style>@import "{url}/import"; h1 {{background: url({url}/background)}}
    @font-face {{font-family: f; src: url({url}/font)}} body {{font-family: f}}</style>
    <script>document.title = parent.document.title = "ran"; fetch("{url}/script")</script>
    </head><body onload="document.title = 'ran'">
    <h1>{MARKUP.replace("<", "&lt;")}</h1><a href="{url}/link">away</a>{MARKUP}
    <img src="{url}/img" srcset="{url}/set 2x" name="querySelectorAll">
    <video src="{url}/video" poster="{url}/poster"></video>
    <iframe src="{url}/frame"></iframe><iframe srcdoc="<link rel=preconnect href={url}>"></iframe>
    <object data="{url}/object"></object><form action="{url}/form"><button>send</button></form>
    <svg onload="document.title = 'ran'"><image href="{url}/svg"/><use href="{url}/use#a"/>
    <style>&lt;/style&gt;&lt;p&gt;&lt;link rel=preconnect href={url}&gt;</style></svg>
    <noscript><p title="</noscript><link rel=preconnect href={url}>"></p></noscript>
    <math><mtext><table><mglyph><style><link rel=preconnect href={url}></style></table></math>
    </body></html>"""


def test_a_crawled_page_runs_nothing_and_loads_nothing(shared, serve, page, bystander):
    site = serve({"/": hostile(f"http://127.0.0.1:{bystander.getsockname()[1]}")})
    shared.write(
        "hostile.yaml", f"seeds: [{site.url}/]\nfollow: []\ntargets: {{t: {{fields: {{said: h1}}}}}}\n"
    )
    shared.post("sites/hostile/crawl")
    assert shared.verdict("hostile", 1) == "ok"

    def nothing_ran():
        page.wait_for_load_state()
        assert "ran" not in [frame.title() for frame in page.frames]
        assert page.locator("main img[src=x], main script").count() == 0

    page.goto(f"{shared.url}sites/hostile/changes")
    expect(page.locator(".changes b")).to_have_text(MARKUP)
    page.goto(f"{shared.url}sites/hostile/items")
    expect(page.locator("tbody td").first).to_have_text(MARKUP)
    page.locator("tbody a").click()
    for control in ("a", "button"):
        page.frame_locator("iframe").locator(control).click()
    expect(page.frame_locator("iframe").locator("h1")).to_have_text(MARKUP)
    nothing_ran()
    snapshot = page.locator("iframe").get_attribute("src")

    page.get_by_role("link", name="Open in workbench").click()
    expect(page.locator("#items td")).to_have_text(MARKUP)
    click_on(page, "h1")
    expect(page.locator("#lesson")).to_contain_text(MARKUP)
    nothing_ran()

    page.goto(shared.origin + snapshot)  # outside its frame
    expect(page.locator("h1")).to_have_text(MARKUP)
    nothing_ran()
    with pytest.raises(BlockingIOError):
        bystander.accept()
    assert site.paths() == {"/": 1}

    page.goto(site.url, wait_until="commit")  # left to itself, the page does get through
    bystander.settimeout(30)
    bystander.accept()[0].close()


def test_the_policy_alone_would_stop_a_page(shared, serve, page):
    """The unfiltered page, under the headers that a snapshot is served with."""
    site = serve({"/": "<h1>Plain</h1>"})
    frame = shared.get(shared.ask("open", url=site.url)["frame"])
    site.pages["/raw"] = Reply(
        f"<title>quiet</title>{MARKUP}<link rel=stylesheet href=/sheet><p style='background:url(/b)'>x",
        headers={"Content-Security-Policy": frame.headers["Content-Security-Policy"]},
    )
    page.goto(f"{site.url}/raw")
    assert page.title() == "quiet"
    assert site.paths().keys() <= {"/", "/raw", "/favicon.ico"}


def test_another_origin_gets_nowhere_even_with_the_token(shared, serve, page):
    site = serve({"/": "<h1>Target</h1>"})
    shared.write("victim.yaml", f"seeds: [{site.url}/]\n")
    other = serve(
        {"/": f'<form method=post action="{shared.url}sites/victim/crawl"><button>go</button></form>'}
    )
    answers = []
    page.on("response", lambda answer: answer.url.startswith(shared.url) and answers.append(answer.status))
    page.goto(other.url)
    read = page.evaluate(
        """async (url) => {
            const body = JSON.stringify({name: "planted", text: "seeds: []"});
            const headers = {"Content-Type": "application/json"};
            const tries = [
                fetch(url),
                fetch(url + "workbench/save", {method: "POST", body, headers}),
                fetch(url + "workbench/save", {method: "POST", body, mode: "no-cors"}),
                fetch(url + "sites/victim/crawl", {method: "POST", mode: "no-cors"}),
            ];
            return (await Promise.allSettled(tries)).map((tried) => tried.value?.ok ?? false);
        }""",
        shared.url,
    )
    assert read == [False] * 4
    page.get_by_role("button").click()
    expect(page.locator("body")).to_contain_text("takes no requests from other sites")
    assert set(answers) == {403}
    assert not (shared.sites / "planted.yaml").exists()
    assert shared.texts("sites/victim/", "#site .badge") == ["never run"]
    assert not site.log
