import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from gossamer.errors import GossamerError, UsageError
from gossamer.learning.rules import learn
from gossamer.learning.writing.fields import long_form
from gossamer.model import Request, Response
from gossamer.operations.demo.shop import Shop
from gossamer.operations.learn import learn_site
from gossamer.sites.building import build
from gossamer.sites.loading import compile_text
from gossamer.sites.yaml_text import as_yaml
from tests.support.server import redirect

LIST = "<ul><li><a href=/p/1>Lamp</a><li><a href=/p/2>Stool</a><li><a href=/p/3>Jug</a></ul>"


def gossamer(*arguments, cwd=None):
    command = Path(sys.executable).with_name("gossamer")
    return subprocess.run([command, *map(str, arguments)], capture_output=True, text=True, cwd=cwd)


def quick(site_file):
    return site_file + "delay: 0\n"


@pytest.fixture(scope="module")
def shop():
    with Shop() as shop:
        yield shop


@pytest.fixture
def saved(tmp_path):
    def save(html, name="page.html"):
        (tmp_path / name).write_bytes(html if isinstance(html, bytes) else html.encode())
        return str(tmp_path / name)

    return save


def facts(product):
    return {"title": product.title, "price": product.price, "sku": product.sku}


def typed(product):
    return [f"title={product.title}", f"price=${product.price:,.2f}", f"sku={product.sku}"]


def test_learn_then_crawl_gives_every_product(shop, tmp_path):
    first, second = shop.products[:2]
    examples = [first.title, second.title, *typed(first), *typed(second)]
    learned = gossamer(
        *("learn", f"{shop.url}/catalog", "-d", shop.url + first.path, "-d", shop.url + second.path),
        *(argument for example in examples for argument in ("-e", example)),
    )
    assert first.sku in learned.stderr
    (tmp_path / "shop.yaml").write_text(quick(learned.stdout))
    assert gossamer("crawl", "shop.yaml", cwd=tmp_path).returncode == 0
    items = map(json.loads, gossamer("export", "shop.yaml", cwd=tmp_path).stdout.splitlines())
    found = {item["_url"]: {name: item[name] for name in ("title", "price", "sku")} for item in items}
    assert found == {shop.url + product.path: facts(product) for product in shop.products}


def test_a_listing_alone_is_paged_to_its_end(shop, local):
    lamp = shop.products[0]
    learned = learn_site([f"{shop.url}/catalog"], [*typed(lamp)[:2], f"link={shop.url}{lamp.path}"])
    assert f"such as {shop.url}{lamp.path}; to read those too" in learned.notes[-1]
    local.run(quick(learned.site_file))
    found = {item["link"]: item["price"] for item in local.fields()}
    assert found == {shop.url + product.path: facts(product)["price"] for product in shop.products}


def test_detail_pages_alone_find_their_kind(shop, local):
    pair = shop.products[3:5]
    examples = [text for p in pair for text in (f"title={p.title}", *(f"tags={tag}" for tag in p.tags))]
    local.run(quick(learn_site([shop.url + product.path for product in pair], examples).site_file))
    found = {item["title"]: item["tags"] for item in local.fields()}
    assert found == {product.title: list(product.tags) for product in shop.products}


def test_detail_pages_show_which_links_to_follow(shop):
    pair = shop.products[:2]  # the sidebar links to the first too
    examples = [text for product in pair for text in typed(product)]
    learned = learn_site([f"{shop.url}/catalog"], examples, details=[shop.url + p.path for p in pair])
    assert learned.preview == list(map(facts, pair))
    assert any(note.startswith("Detail links: 12 on the listing") for note in learned.notes)


def test_numbered_pages_and_details_with_no_pattern(serve, local):
    pages = [["lamp", "stool", "jug"], ["rug", "mug"], ["pot", "pan"]]
    pager = "".join(f"<a href=/all?page={n}>{n}</a>" for n in (1, 2, 3))
    site = serve({f"/{name}": f"<h1>A {name}</h1>" for names in pages for name in names})
    for number, names in enumerate(pages, 1):
        rows = "".join(f"<div class=row><h2>The {n}</h2><a href=/{n}>View</a></div>" for n in names)
        site.pages[f"/all?page={number}"] = f"<h1>Shop</h1>{rows}<p>{pager}</p>"
    site.pages["/all"] = site.pages["/all?page=1"]
    examples = ["The lamp", "The stool", "name=A jug"]
    local.run(quick(learn_site([f"{site.url}/all"], examples, details=[f"{site.url}/jug"]).site_file))
    assert sorted(item["name"] for item in local.fields()) == sorted(f"A {n}" for p in pages for n in p)


def test_a_rows_own_text_never_stands_in_for_a_missing_field(saved):
    rows = ("<h2>Lamp</h2><div>$5</div>", "<h2>Stool</h2>", "<h2>Jug</h2><div>$7</div>")
    page = saved("".join(f"<div class=card>{row}</div>" for row in rows))
    preview = learn_site([page], ["name=Lamp", "name=Stool", "price=$5"]).preview
    assert [row["price"] for row in preview] == [5, None, 7]


@pytest.mark.parametrize(
    ("html", "examples", "expected"),
    [
        ("<p>Size: S<p>Size: XL<p>Size: XS", ["XL", "XS"], ["S", "XL", "XS"]),
        ("<h3>a &lt;b <i>New</i></h3><h3>c <i>Old</i></h3>", ["a <b", "c"], ["a <b", "c"]),
        (
            "<table><tr><td>Name<td>Age<tr><td>Ann<td>31<tr><td>Bo<td>40<tr><td>Cy<td>9",
            ["Ann", "Bo"],
            ["Ann", "Bo", "Cy"],
        ),
        ("<li>E=mc2<li>F=ma<li>V=IR", ["E=mc2", "F=ma"], ["E=mc2", "F=ma", "V=IR"]),
        ("<div id=null><p><b># Größe:&nbsp;</b> 12  cm<p><b>a: b:</b> 9", ["12 cm"], ["12 cm"]),
    ],
)
def test_the_site_file_gives_what_the_rule_does(saved, html, examples, expected):
    assert learn([(html, examples)]).extract(html) == expected
    assert [
        value for row in learn_site([saved(html)], examples).preview for value in row.values()
    ] == expected


def test_a_list_with_no_name_gets_one_that_is_free(saved):
    page = saved(
        "".join(f"<li><b>{name}</b><i class=price>${len(name)}</i>" for name in ("Lamp", "Stool", "Jug"))
    )
    assert learn_site([page], ["$4", "$5"]).preview[-1] == {"price": 3}
    assert learn_site([page], ["$4", "$5", "price=Lamp"]).preview[-1] == {"price": "Jug", "price_2": 3}


def test_a_saved_page_in_another_encoding_and_its_address(saved):
    html = "<meta charset=gbk><link rel=canonical href=https://shop.example/all><li>台灯<li>凳子<li>水壶"
    learned = learn_site([saved(gzip.compress(html.encode("gbk")), "page.html.gz")], ["台灯", "凳子"])
    assert list(learned.preview[-1].values()) == ["水壶"]
    assert "- https://shop.example/all" in learned.site_file


def test_a_saved_page_with_no_address(saved):
    assert "give --url" in learn_site([saved(LIST)], ["Lamp"]).notes[-1]
    assert "- https://shop.example/" in learn_site([saved(LIST)], ["Lamp"], urls=["shop.example"]).site_file


def test_saved_listing_and_details(saved):
    details = [saved(f"<h1>{name}</h1>", f"{name}.html") for name in ("Lamp", "Stool")]
    learned = learn_site([saved(LIST)], ["Lamp", "Stool"], details=details, urls=["https://shop.example/"])
    assert learned.preview == [{"title": "Lamp"}, {"title": "Stool"}]


@pytest.mark.parametrize(
    ("html", "hint"),
    [
        ("<div id=app></div><script src=app.js></script>", "empty until JavaScript runs"),
        (LIST + '<script>data = {"name": "Caf\\u00e9 table"}</script>', "only in a script"),
        ("<title>Just a moment...</title><p>Checking your browser before you go on", "bot wall"),
    ],
)
def test_why_an_example_is_missing(saved, html, hint):
    with pytest.raises(GossamerError, match=hint):
        learn_site([saved(html)], ["Café table"])


def test_robots_txt_is_obeyed_on_every_hop(serve):
    site = serve(
        {"/robots.txt": "User-agent: *\nDisallow: /private", "/a": redirect("/private"), "/private": LIST}
    )
    for path in ("/private", "/a"):
        with pytest.raises(GossamerError, match=r"robots\.txt disallows"):
            learn_site([site.url + path], ["Lamp"])
    assert "/private" not in site.paths()


def test_a_redirect_to_a_private_address_that_was_not_named(serve):
    other = serve({"/": LIST})
    with pytest.raises(GossamerError, match="not a public address"):
        learn_site([serve({"/": redirect(other.url)}).url], ["Lamp"])
    assert other.log == []


def test_bad_usage(saved, tmp_path):
    for pages, examples, message in (
        ([str(tmp_path / "absent.html")], ["Lamp"], "cannot read"),
        ([str(tmp_path)], ["Lamp"], "cannot read"),
        (["ftp://127.0.0.1/"], ["Lamp"], "not an http"),
        ([saved('{"name": "Lamp"}', "a.json")], ["Lamp"], "is JSON"),
        ([saved(LIST)], [], "give a value"),
        ([saved(LIST)], ["name="], "an example is empty"),
    ):
        with pytest.raises(UsageError, match=message):
            learn_site(pages, examples)


def test_crawled_text_is_neither_markup_nor_escapes(saved):
    page = saved("<li>Lamp<li>Stool<li>[/bold][red]Jug<li>Rug\x9b2J\x1b]0;title\x07")
    run = gossamer("learn", page, "-e", "Lamp", "-e", "Stool")
    assert "[/bold][red]Jug" in run.stderr
    assert not set(run.stdout + run.stderr) & set("\x1b\x9b\x07")


def test_rules_from_real_pages_give_the_same_in_a_site_file(corpus):
    folder = corpus / "learn"
    for task in map(json.loads, (folder / "tasks.jsonl").read_text("utf-8").splitlines()):
        lessons = task.get("train") or [{"page": task["page"]}]
        read = (gzip.decompress((folder / lesson["page"]).read_bytes()) for lesson in lessons)
        pages = [body.decode(task["encoding"], "replace") for body in read]
        rule = learn([(p, task.get("examples") or [x["value"]]) for p, x in zip(pages, lessons, strict=True)])
        text = as_yaml(
            {"seeds": ["https://a.example/"], "targets": {"t": {"fields": {"f": long_form(rule)}}}}
        )
        response = Response("https://a.example/", 200, [("Content-Type", "text/html; charset=utf-8")])
        response.body = pages[0].encode()
        [item] = build(compile_text(text, Path("a.yaml"))).parse(Request(response.url, ""), response).items
        got = list(filter(None, item.fields["f"])) if rule.many else [item.fields["f"]]
        assert got == rule.extract(pages[0])[: None if rule.many else 1], task["id"]
