import shutil
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from tests.proofs.docs.reader import Hosts, Reader
from tests.support.docs import ROOT, blocks
from tests.support.programs import run

UV = Path(sys.executable).with_name("uv")
# The pages that tell their reader to install an extra. The others must work without.
EXTRAS = {"docs/browser.md": "[browser]", "docs/console.md": "[ui]", "docs/workbench.md": "[ui]"}


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Gives a new environment, outside the checkout, that has the wheel and the extras asked for."""
    built = tmp_path_factory.mktemp("wheel")
    run(UV, "build", "--quiet", "--wheel", "--out-dir", built, ROOT)
    (wheel,) = built.glob("*.whl")

    @cache
    def environment(extras=""):
        folder = tmp_path_factory.mktemp("environment")
        run(UV, "venv", "--quiet", "--python", sys.executable, folder, cwd=built)
        run(UV, "pip", "install", "--quiet", "--python", folder, f"{wheel}{extras}", cwd=built)
        (packages,) = folder.glob("lib/*/site-packages")
        shutil.copy(Path(__file__).with_name("loopback_only.py"), packages)
        (packages / "loopback_only.pth").write_text("import loopback_only\n")
        return folder

    return environment


@pytest.fixture(scope="session")
def hosts():
    with closing(Hosts()) as hosts:
        yield hosts


@pytest.fixture
def reader(tmp_path, hosts, install, block):
    """In an empty folder, with what the page of the test's `block` asks for installed."""
    hosts.shop.restock()
    return Reader(tmp_path / "work", hosts, install(EXTRAS.get(block.page, "")))


@pytest.fixture(scope="session")
def crawled(tmp_path_factory, hosts, install):
    """A folder in which the README's shop has been crawled, before and after a price cut."""
    hosts.shop.restock()
    reader = Reader(tmp_path_factory.mktemp("crawled"), hosts, install())
    reader.write("sites/shop.yaml", next(blocks("yaml")).text + "delay: 0\n")
    reader.crawl("shop")
    hosts.shop.prices[7] = 59
    reader.crawl("shop")
    return reader.folder
