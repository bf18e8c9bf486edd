"""The console in Chromium, on a stack that `sam deploy` put on ministack: `make prove-console`."""

# ruff: noqa: F401, F811 - pytest finds the stack's fixtures by these names

import csv
import shutil

import pytest
from playwright.sync_api import expect

from gossamer.operations.demo.shop import Shop
from gossamer.store.aws.stack import open_stack
from tests.proofs.deploy.conftest import architecture, built, ministack
from tests.proofs.deploy.test_ministack import STACK, deploy
from tests.ui.consoles import launched
from tests.ui.item_checks import check_history
from tests.ui.repair_checks import check_repair_and_apply

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(scope="session")
def store():
    with Shop() as shop:
        yield shop


@pytest.fixture(scope="session")
def sites(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    (folder / "shop.yaml").write_text(store.site_file())
    return folder


def run_to_its_end(page, number, verdict):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#run header").first).to_contain_text(f"Run {number} {verdict}", timeout=240_000)


def test_a_stack_is_run_read_and_repaired(built, deploy, store, sites, page, tmp_path):
    deploy(built)
    open_stack(STACK).invoke_seed({})  # a stack lists its sites at its first heartbeat
    with launched(tmp_path, "--stack", STACK) as console:
        page.goto(console.url)
        expect(page.locator(".place")).to_have_text(f"Stack {STACK}")
        expect(page.get_by_role("link", name="shop")).to_be_visible()
        for run in (1, 2):
            run_to_its_end(page, run, "ok")
            expect(page.locator("#cost")).to_contain_text("$")
            if run == 1:
                title, old, new = store.change_price()
        page.get_by_label("Why was a URL").fill(f"{store.url}/catalog")
        page.get_by_role("button", name="Explain").click()
        expect(page.locator("#answer")).to_contain_text("in run 2: it was fetched")

        check_history(page, title, old, new)

        page.get_by_role("link", name="Items 36").click()
        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        with open(download.value.path(), encoding="utf-8-sig") as file:
            assert {row["sku"] for row in csv.DictReader(file)} == {p.sku for p in store.products}
        page.get_by_role("searchbox").fill(title)
        page.get_by_role("searchbox").press("Enter")
        expect(page.locator("tbody tr")).to_have_count(1)
        page.locator("tbody a").click()
        expect(page.frame_locator("iframe").locator("h1")).to_have_text(title)
        assert list(tmp_path.iterdir()) == []

        shutil.copytree(sites, console.sites)
        store.is_redesigned = True
        title, old, new = store.change_price()
        run_to_its_end(page, 3, "bad")
        check_repair_and_apply(page, console.sites / "shop.yaml")
        expect(page.locator("#mended")).to_contain_text(f"gossamer push --stack {STACK}", timeout=120_000)
        console.command("push", "--stack", STACK)
        run_to_its_end(page, 4, "ok")
        page.locator("#changes").click()
        expect(page.locator(".change b")).to_have_text([title])

        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#state .badge")).to_have_text("paused")
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("#state .badge")).to_have_text("ok")
        page.get_by_role("link", name="Failures").click()
        page.get_by_label("Run", exact=True).select_option("3")
        expect(page.locator(".failed-page .badge")).to_have_text(["held"] * 36)
