"""`gossamer push`, against warm handlers on moto."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from gossamer.cli.app import app
from gossamer.errors import GossamerError, UsageError
from gossamer.findings import Mend
from gossamer.frontier.records import Repair
from gossamer.operations import export
from gossamer.operations.datastore import Datastore
from gossamer.operations.lambdas.needs import needs_of, unmet
from gossamer.operations.pause import switch
from gossamer.operations.project import catalog, push
from gossamer.sites.loading import compile_site
from gossamer.store.aws.stack import Stack
from gossamer.store.keys import repair_key, report_key
from tests.support.server import page

SEEDS = "seeds: [https://shop.example/]\n"
SPIDER = """\
from gossamer.spider import BaseHandler
from _labels import LABEL

class Films(BaseHandler):
    crawl_config = {"delay": 0}
    def on_start(self):
        self.crawl("%s", callback=self.film, age=0)
    def film(self, response):
        return {"label": LABEL}
"""


@pytest.fixture
def remote(stack, tmp_path, monkeypatch):
    """moto has no functions and no CloudFormation stack here, so those two calls go to the handlers."""
    sites = tmp_path / "sites"
    sites.mkdir()
    monkeypatch.setattr(sys, "path", [*sys.path])

    def opened(name):
        found = Stack(name, stack.template.outputs, stack.clients, {"SecretsPath": "/gossamer/"})
        found.invoke = lambda stage, event: stack.invoke(f"{stage}Function", event)
        return found

    def write(**files):
        for name, text in files.items():
            (sites / ".".join(name.rsplit("_", 1))).write_text(text)

    def command(*options, answer=None):
        arguments = ["push", "--stack", "gossamer", "--sites", str(sites), *options]
        return CliRunner().invoke(app, arguments, input=answer, catch_exceptions=False)

    def in_force(function="SeedFunction"):
        stack.invoke(function, {} if function == "SeedFunction" else {"Records": []})
        return stack._functions[function].function.context.sites

    monkeypatch.setattr(push, "open_stack", opened)
    write(shop_yaml=SEEDS)
    stack.deploy(sites)
    return SimpleNamespace(sites=sites, write=write, push=command, in_force=in_force)


def test_a_push_shows_its_changes_asks_before_removing_and_lasts_until_a_deploy(remote, stack):
    assert "already has these sites" in remote.push().output
    remote.write(shop_yaml=SEEDS + "delay: 2s\nuser_agent: t0ps3cret", news_yaml=SEEDS)
    shown = remote.push("--dry-run").output
    assert shown == "add     news\nchange  shop: request options, delay 1 -> 2\n"
    assert list(remote.in_force()) == ["shop"]
    remote.push()
    for function in ("SeedFunction", "FetchFunction", "ParseFunction"):
        assert remote.in_force(function)["shop"].settings.delay == 2
    (remote.sites / "shop.yaml").unlink()
    assert remote.push(answer="n\n").exit_code == remote.push().exit_code == 1
    assert list(remote.in_force()) == ["news", "shop"]
    assert "remove  shop" in remote.push(answer="y\n").output
    assert list(remote.in_force()) == ["news"]
    remote.write(other_yaml=SEEDS)
    stack.deploy(remote.sites)
    assert list(remote.in_force()) == ["news", "other"]
    assert not stack.denied


def test_the_open_run_of_a_site_that_a_push_removes_is_closed(remote, stack, serve):
    remote.write(old_yaml=f"seeds: [{serve({}).url}/]")
    remote.push()
    stack.invoke_seed({"site": "old"})
    (remote.sites / "old.yaml").unlink()
    remote.push(answer="y\n")
    stack.heartbeat()
    stack.drain()
    frontier = Datastore(stack.backend, stack="gossamer").frontier
    assert not frontier.run("old").is_open
    assert "removed from the stack" in frontier.reports.value(report_key("old", 1)).reasons[0]


def test_a_warm_worker_runs_a_spider_s_newly_pushed_module(remote, stack, serve):
    datastore = Datastore(stack.backend, stack="gossamer")
    remote.write(films_py=SPIDER % serve({"/": page("Film")}).url)
    for label in ("old", "newer"):
        remote.write(_labels_py=f"LABEL = {label!r}")
        remote.push()
        stack.invoke_seed({"site": "films"})
        stack.drain(until=lambda: not datastore.frontier.run("films").is_open)
        assert [item["label"] for item in export.items(datastore, "films")] == [label]


def test_what_cannot_run_there_is_refused_and_nothing_is_pushed(remote, monkeypatch):
    def refused(complaint, **files):
        remote.write(**files)
        with pytest.raises(UsageError, match=complaint):
            remote.push()

    refused("did you mean `delay`", news_yaml=SEEDS + "dealy: 1s")
    refused("news delivers to the bucket theirs", news_yaml=SEEDS + "deliver: s3://theirs/x")
    refused("not built with pandas==2", news_yaml=SEEDS, requirements_txt="Pandas == 2  # for tables")
    monkeypatch.setattr(catalog, "library_digest", lambda: "another")
    refused("another version of Gossamer", requirements_txt="")
    assert list(remote.in_force()) == ["shop"]


def test_of_two_pushes_that_began_together_the_second_is_refused(remote):
    proposals = []
    for delay in (2, 3):
        remote.write(shop_yaml=f"{SEEDS}delay: {delay}")
        proposals.append(push.propose(remote.sites, "gossamer"))
    proposals[0].push()
    proposals[0].push()  # as when boto3 repeats a call whose answer was lost
    with pytest.raises(GossamerError, match="someone else has just pushed"):
        proposals[1].push()
    assert remote.in_force()["shop"].settings.delay == 2


def test_a_repair_stays_in_force(remote, stack):
    text = SEEDS + "repair: auto\ntargets: {item: {fields: {price: .old}}}\n"
    remote.write(shop_yaml=text)
    remote.push()
    mend = Mend(("targets", "item", "fields", "price"), ".old", ".new")
    Datastore(stack.backend, stack="gossamer").frontier.repairs.put(
        {repair_key("shop"): Repair(version=1, mends=(mend,))}
    )
    remote.write(shop_yaml=text + "delay: 5s")
    assert remote.push().output.startswith("change  shop: delay 1 -> 5\n")
    site = remote.in_force()["shop"]
    assert (site.settings.delay, site.rules["targets"]["item"]["fields"]["price"]) == (5, ".new")


TOPIC = "arn:aws:sns:us-east-1:123456789012:prices"
BARE = {"SecretsPath": "/gossamer/", "Bucket": "own", "AlertTopic": f"{TOPIC}-alerts"}
FULL = {
    "SecretsPath": "/other/",
    "DeliveryBucket": "theirs",
    "NotifyTopic": f"{TOPIC[:-3]}*",
    "RenderImage": "x",
}
JS = "from gossamer.spider import *\nclass S(BaseHandler):\n def on_start(self): self.crawl('/', %s)"


@pytest.mark.parametrize(
    ("name", "text", "lacking"),
    [
        ("a.yaml", SEEDS + "deliver: s3://theirs/x", "DeliveryBucket"),
        ("a.yaml", SEEDS + "deliver: s3://own/x", None),
        ("a.yaml", SEEDS + "cookies: {id: '${ssm:/other/id}'}", "SecretsPath"),
        ("a.yaml", SEEDS + f"notify: {TOPIC}", "NotifyTopic"),
        ("a.yaml", SEEDS + f"notify: {TOPIC}-alerts", None),
        ("a.yaml", SEEDS + "render: true", "RenderImage"),
        ("a.yaml", SEEDS + "follow: {links: a, render: true}", "RenderImage"),
        ("a.yaml", SEEDS + "targets: {t: {fields: {x: {css: a, fetch: {render: true}}}}}", "RenderImage"),
        ("a.yaml", SEEDS + "render: true\nbrowser: wss://browsers.example", None),
        ("a.yaml", SEEDS + "render: false\njson: {render: {as: html}}", None),
        ("a.py", JS % "fetch_type='js'", "RenderImage"),
        ("a.py", JS % "fetch_type='http'", None),
    ],
)
def test_what_a_site_needs_of_a_stack(tmp_path, name, text, lacking):
    Path(tmp_path, name).write_text(text)
    needs = needs_of(compile_site(tmp_path / name))
    assert [f"stack's {lacking} is" in each for each in unmet(needs, BARE)] == ([True] if lacking else [])
    assert list(unmet(needs, BARE | FULL)) == []


def test_a_site_can_be_paused_between_its_arrival_and_its_first_heartbeat(remote, stack):
    def datastore():
        return Datastore(stack.backend, stack="gossamer", invoke_seed=stack.invoke_seed)

    assert switch(datastore(), "shop", paused=True) == ["shop"]
    remote.write(news_yaml=SEEDS + "schedule: 1m")
    remote.push()
    assert list(datastore().sites()) == ["news", "shop"]
    assert switch(datastore(), "news", paused=True) == ["news"]
    remote.in_force()
    assert datastore().frontier.run("news").number == 0
    with pytest.raises(UsageError, match=r"no site named nwes \(it has: news, shop\)"):
        switch(datastore(), "nwes", paused=True)
    (remote.sites / "news.yaml").rename(remote.sites / "press.yaml")
    assert "The pause of news does not pass to a new name" in remote.push("--dry-run").output
