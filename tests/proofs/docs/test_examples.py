"""Every example in the README and the docs, run from a fresh install: `make prove-install`.

A new example is found by itself. Its hosts and their pages go in tests/support/example_hosts.py, and what it
takes for granted in `prepare`. If it cannot be run, give the reason in `commands.NOT_RUN`.
"""

import json
import re
import shutil
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.proofs.docs.commands import SHELLS, commands_in, why_not_run
from tests.support.docs import PROJECT_README, ROOT, blocks, examples, whole_file
from tests.support.spiderman import rule, site, target

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

README_SITE = next(blocks("yaml")).text
NO_DELAY = "delay: 0\n"
# These print only messages, or write to a file. Any other command of Gossamer's must print its result.
QUIET = re.compile(r" > |--output|^gossamer (crawl|init|notify|test|prune|repair)")


def each(*languages):
    found = [block for block in blocks() if block.language in languages]
    return pytest.mark.parametrize("block", found, ids=str)


def prepare(reader, block, crawled):
    """Give the reader what a page takes for granted. Most go on from the README's shop."""
    if block.page == "README.md":
        reader.write("sites/shop.yaml", README_SITE)
        reader.write("Makefile", (ROOT / "Makefile").read_text())
    elif block.page == PROJECT_README:
        reader.run("gossamer init crawls")
        reader.enter(reader.folder / "crawls")
        for file in reader.folder.glob("sites/**/*.*"):
            reader.write(file, file.read_text())
    else:
        for name in ("sites", ".gossamer"):
            shutil.copytree(crawled / name, reader.folder / name, dirs_exist_ok=True)

    match block.page.removeprefix("docs/"):
        case "deploy.md":
            reader.write("shop.yaml", README_SITE)
        case "exports.md" if "export docs" in block.text:
            reader.write("sites/docs.yaml", examples("recipes.md", "yaml")[-1] + NO_DELAY)
            reader.crawl("docs")
        case "notifications.md":
            reader.write("sites/shop.yaml", README_SITE + NO_DELAY + examples("notifications.md", "yaml")[0])
        case "repair.md":
            reader.hosts.shop.price_class = "amount"
            reader.run("gossamer crawl shop", status=1)
        case "runs.md" if "failures" in block.text:
            reader.hosts.shop.broken = {3}
            reader.write("sites/shop.yaml", README_SITE + NO_DELAY + "retries: 0\n")
            reader.run("for run in 3 4 5 6 7; do gossamer crawl shop; done")
        case "spiderman.md":
            deal = target("deal", rule("contains", "/item/"), examples("spiderman.md", "xml")[0])
            reader.write("deals.xml", site("https://shop.example/catalog", deal))


@each(*SHELLS)
def test_commands(reader, block, crawled):
    commands = [command for command in commands_in(block) if not why_not_run(command)]
    if not commands:
        pytest.skip(why_not_run(commands_in(block)[0]))
    prepare(reader, block, crawled)
    for command in commands:
        follow(reader, block, command)


def follow(reader, block, command):
    if command.startswith("cd "):
        reader.enter(reader.folder / command.removeprefix("cd "))
    elif command == "make test" and block.page == "README.md":
        pass  # Gossamer's own tests, which CI runs too
    elif command.startswith("make "):
        assert reader.run(f"{command} --silent --assume-old=setup").stdout
    elif command.startswith("gossamer ui"):
        with reader.start(f"exec {command}") as console:
            try:
                address = console.stdout.readline()
                assert address, console.stderr.read()
                assert b"shop" in build_opener(ProxyHandler({})).open(address).read()
            finally:
                console.terminate()
    else:
        done = reader.run(command)
        assert done.stdout or QUIET.search(command) or not command.startswith("gossamer "), command
        if written := re.search(r"> (sites/\S+)", command):
            assert reader.run(f"gossamer crawl {written[1]} --limit 3").stdout
        if block.language == "console":
            assert_looks_alike(block.text.splitlines()[1:], (done.stdout + done.stderr).splitlines())


def assert_looks_alike(shown, printed):
    """The docs' values come from a larger shop, so compare the engine's keys, or how the output starts."""
    if shown[0].startswith("{"):
        documented, real = (
            [key for key in json.loads(lines[0]) if key[0] == "_"] for lines in (shown, printed)
        )
        assert real == documented
    else:
        assert printed[0].split()[0] == shown[0].split()[0], printed


@each("yaml")
def test_site_files(reader, block):
    for plugin in examples("plugins.md", "python"):
        reader.write(plugin.splitlines()[0].removeprefix("# "), plugin)
    text = whole_file(block.text)
    if block.page == "docs/browser.md" and "follow:" not in text:
        text += "follow: []\n"  # each page takes seconds to render
    reader.write("sites/shop.yaml", text if "delay:" in text else text + NO_DELAY)
    if reason := why_not_run(block.text):
        reader.run("gossamer check")
        pytest.skip(reason)
    reader.crawl("shop")


# What a fragment of Python takes for granted, and what shows that it worked.
AROUND = {
    "gossamer.learn(": (
        "html = other_html = '<ul><li>Brass desk lamp<li>Oak dining chair<li>Jug<li class=gift>Gift card'",
        "assert rule.extract(html) == ['Brass desk lamp', 'Oak dining chair', 'Jug']",
    ),
    'record["dynamodb"]': (
        "import json\nrecord = {'dynamodb': {'NewImage': {'v': {'S': json.dumps({'fields': {}})}}}}",
        "assert kind == 'new'",
    ),
    "def test_product": ("", "test_product()\ntest_seeds()"),
}


@each("python")
def test_python(reader, block):
    compile(block.text, str(block), "exec")
    if reason := why_not_run(block.text):
        pytest.skip(reason)
    before, after = next((code for mark, code in AROUND.items() if mark in block.text), ("", ""))
    if "(BaseHandler)" in block.text:
        reader.write("sites/shop.py", block.text.replace('"2s"', '"0s"'))
        reader.crawl("sites/shop.py")
    elif block.text.startswith("# sites/"):  # a plugin, which its page's site file uses
        reader.write(block.text.splitlines()[0].removeprefix("# "), block.text)
        reader.write("sites/shop.yaml", next(blocks("yaml", [block.page])).text + NO_DELAY)
        assert "7301-GIL" in [item["sku"] for item in reader.crawl("shop")]
    else:
        if block.page == "docs/spiders.md":
            reader.write("sites/shop.py", examples("spiders.md", "python")[0])
            reader.write("saved/lamp.html", "<h1>Lamp</h1><p class=price>9.50</p>")
        else:
            reader.write("sites/shop.yaml", README_SITE + NO_DELAY)
        assert reader.python(f"{before}\n{block.text}\n{after}\n") or after


@pytest.mark.parametrize("block", [next(blocks())], ids=str)
def test_the_install_is_fresh_and_kept_to_loopback(reader):
    assert str(ROOT) not in reader.python("import gossamer; print(gossamer.__file__)")
    only_the_event = """python -c 'import sys; sys.audit("socket.getaddrinfo", "unknown.example")'"""
    assert "beyond loopback" in reader.run(only_the_event, status=1).stderr
