"""The real command over HTTP: items, changes, the archive and downloads."""

from gossamer.store.export.formats import FORMATS
from tests.ui.consoles import texts


def test_changes_items_and_the_archive(shared, shop):
    shared.write("shop.yaml", shop.site_file().replace("20ms", "0"))
    assert shared.texts("sites/shop/items", ".empty h2") == ["No items yet"]
    shared.post("sites/shop/crawl")
    assert shared.verdict("shop", 1) == "ok"
    title, old, new = shop.change_price()
    gone = shop.products.pop()
    shared.post("sites/shop/crawl")
    assert shared.verdict("shop", 2) == "ok"

    changes = shared.tree("sites/shop/changes", kind="changed")
    assert texts(changes, ".changes b") == [title]
    assert list(map(float, texts(changes, "del, ins"))) == [old, new]
    assert not shared.texts("sites/shop/items", "tbody tr", q=gone.sku)
    assert len(shared.texts("sites/shop/items", "tbody tr.is-gone", q=gone.sku, gone=1)) == 1
    [link] = shared.tree("sites/shop/items", q=title.upper()).cssselect("tbody a")
    [frame] = shared.tree(link.get("href")).cssselect("iframe")
    assert f"${new:,.2f}" in shared.get(frame.get("src")).text

    links = shared.tree("sites/shop/items").cssselect(".menu a")
    files = {link.text.lower(): shared.get(link.get("href")) for link in links}
    assert files.keys() == FORMATS.keys() and all(file.ok for file in files.values())
    assert files["jsonl"].text == shared.command("export", "shop").stdout
    starts = {"xlsx": b"PK", "parquet": b"PAR1", "sqlite": b"SQLite"}
    assert all(files[name].content.startswith(start) for name, start in starts.items())
    assert len(shared.get("sites/shop/download/changes.json", run=1).json()) == 36
    for path in ("sites/shop/item?key=x", "sites/shop/download/items.exe"):
        assert shared.get(path).status_code == 404
