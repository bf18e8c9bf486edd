"""What stops a stack's sites, and what its keeper is told, through the real handlers and topic."""

import json
import time
from collections import Counter

import boto3
import pytest

from gossamer.errors import GossamerError
from gossamer.operations import status, stop_and_reset
from gossamer.operations.datastore import Datastore
from gossamer.operations.pause import switch
from gossamer.runtime import Runtime
from gossamer.sites.loading import compile_site
from gossamer.stages import manifest
from tests.end_to_end.trust.conftest import parsing_here  # noqa: F401
from tests.support.moto_stack import MotoStack
from tests.support.server import Reply, page

HOUR, DAY = 3600, 86400


class Kept:
    """A stack, with its keeper's inbox and a clock that can be put forward."""

    def __init__(self, stack, folder, monkeypatch):
        self.stack, self.folder, self.ahead = stack, folder, 0
        self.datastore = Datastore(stack.backend, stack="gossamer", invoke_seed=stack.invoke_seed)
        monkeypatch.setattr(Runtime, "now", lambda _: time.time() + self.ahead)
        self._inbox = stack.clients.sqs.create_queue(QueueName="inbox")["QueueUrl"]
        arn = "arn:aws:sqs:us-east-1:123456789012:inbox"
        boto3.client("sns").subscribe(
            TopicArn=stack.template.outputs["AlertTopic"], Protocol="sqs", Endpoint=arn
        )

    def deploy(self, **sites):
        for name, text in sites.items():
            (self.folder / f"{name}.yaml").write_text(f"{text}\ndelay: 0\nretries: 0")
        self.stack.deploy([compile_site(self.folder / f"{name}.yaml") for name in sites])

    def crawl(self, *sites):
        for site in sites:
            self.stack.invoke_seed({"site": site})
        self.finish(*sites)

    def finish(self, *sites):
        def have_closed():
            time.sleep(0.02)  # each look is a call to moto, which is slow
            return not any(self.datastore.frontier.run(site).is_open for site in sites)

        self.stack.drain(until=have_closed)

    def step(self, *functions):
        for function in functions:
            self.stack.invoke(
                f"{function}Function", {"Records": [{"messageId": "1", "body": '{"site":"a"}'}]}
            )

    def beat(self, after=0):
        """The email that a heartbeat sends, if any."""
        self.ahead += after
        self.result, sqs = self.stack.heartbeat(), self.stack.clients.sqs
        for letter in sqs.receive_message(QueueUrl=self._inbox).get("Messages", []):
            sqs.delete_message(QueueUrl=self._inbox, ReceiptHandle=letter["ReceiptHandle"])
            return "{Subject}\n{Message}".format(**json.loads(letter["Body"]))
        return None

    def status(self, site):
        return status.site_status(self.datastore, site)


@pytest.fixture
def kept(request, tmp_path, monkeypatch, parsing_here):  # noqa: F811
    with MotoStack(**getattr(request, "param", {})) as stack:
        yield Kept(stack, tmp_path, monkeypatch)


@pytest.mark.slow
def test_each_bad_site_is_named_with_its_cause(kept, serve):
    server = serve({"/b": Reply(status=403)})
    kept.deploy(a=f"seeds: [{server.url}/a]", b=f"seeds: [{server.url}/b]")
    kept.crawl("a")
    assert kept.beat().startswith("Gossamer gossamer: a\na run 1 is bad:\n- no page could be read: not_found")
    kept.crawl("a", "b")
    second = kept.beat()
    assert "b run 1 is bad:\n- no page could be read: forbidden" in second and "a run" not in second
    assert kept.beat() is None
    server.pages["/b"] = Reply(status=404)
    kept.crawl("b")
    assert "b run 2 is bad:\n- no page could be read: not_found" in kept.beat()
    assert kept.beat(after=DAY) is None
    kept.crawl("a")
    assert "a run 3 is bad" in kept.beat()


def test_a_run_with_no_progress_is_named_and_counted_unless_it_is_paused(kept, serve, capsys):
    seeds = f"seeds: [{serve({'/': page('Home')}).url}/]"
    kept.deploy(a=seeds, b=seeds)
    for site in "ab":
        kept.stack.invoke_seed({"site": site})
    switch(kept.datastore, "b", paused=True)
    assert kept.beat(after=600) is None
    kept.step("Parse", "Fetch", "Parse")  # the run gets as far as its finish job, which is never done
    assert kept.beat(after=1700) is None and kept.beat(after=1700) is None
    assert "StalledRuns" not in capsys.readouterr().out
    assert kept.beat(after=200).startswith("Gossamer gossamer: a\na run 1 has made no progress for 3")
    assert '"StalledRuns":[1.0]' in capsys.readouterr().out
    assert kept.beat(after=60) is None and kept.result["stalled"] == ["a"]


@pytest.mark.parametrize(
    ("steps", "is_large_batch"),
    [
        *(pytest.param(n, False, marks=pytest.mark.slow) for n in range(4)),
        pytest.param(3, True, marks=pytest.mark.long),
    ],
)
def test_the_run_of_a_site_that_is_renamed_closes_and_is_reported(
    kept, serve, monkeypatch, steps, is_large_batch
):
    if is_large_batch:  # whose manifest is in the bucket, where the heartbeat may not read it
        monkeypatch.setattr(manifest, "_MOST_IN_JOB", 0)
    server = serve({"/": page("Home", "/x"), "/x": page("X")})
    site = f"seeds: [{server.url}/]"
    kept.deploy(a=site)
    kept.crawl("a")
    server.pages["/"] = page("Home")
    kept.stack.invoke_seed({"site": "a"})
    kept.step(*("Parse", "Parse", "Fetch")[:steps])
    kept.deploy(b=site)
    asked = len(server.log)
    kept.stack.drain()
    kept.beat()
    kept.finish("a")
    assert "a run 2 is partial:\n- the site was removed from the stack" in kept.beat()
    found = kept.status("a")
    assert (found.open_run, found.held_back, found.items, len(server.log)) == (None, "removed", 2, asked)
    assert kept.beat() is None
    if steps % 2:
        kept.deploy(a=site)
        kept.crawl("a")
        assert (kept.beat(), kept.status("a").runs[0].verdict, kept.status("a").held_back) == (
            None,
            "ok",
            None,
        )
    else:
        stop_and_reset.reset(kept.datastore, "a")
        assert list(kept.datastore.sites()) == ["b"]


@pytest.mark.slow
@pytest.mark.parametrize("kept", [{"MonthlyPageLimit": 3}], indirect=True)
def test_the_monthly_limit_ends_runs_marks_nothing_gone_and_lifts_next_month(kept, serve):
    kept.ahead = -time.time() + 1_800_000_000  # in mid-January
    server = serve({"/": page("Home", "/x"), "/x": page("X"), "/y": page("Y")})
    kept.deploy(a=f"seeds: [{server.url}/]\nschedule: 1h")
    kept.beat()
    kept.finish("a")
    server.pages["/"] = page("Home", "/y")
    assert kept.beat(after=HOUR) is None
    kept.step("Parse", "Parse", "Fetch", "Parse")
    assert "its limit of 3 pages for 2027-01" in kept.beat()
    asked = Counter(server.paths())
    kept.finish("a")
    assert kept.beat(after=2 * HOUR) is None
    found = kept.status("a")
    assert (found.open_run, found.held_back, found.runs[0].verdict) == (None, "over the limit", "partial")
    assert "MonthlyPageLimit" in found.runs[0].reasons[0] and "gone" not in found.runs[0].changes
    stop_and_reset.reset(kept.datastore, "a")
    kept.beat()
    with pytest.raises(GossamerError, match="higher MonthlyPageLimit"):
        kept.crawl("a")
    assert server.paths() == asked
    kept.beat(after=17 * DAY)
    kept.finish("a")
    assert (kept.status("a").runs[0].verdict, kept.status("a").held_back) == ("ok", None)


@pytest.mark.slow
def test_a_receiver_that_keeps_failing_is_named_without_its_address(kept, serve):
    server = serve({"/": page("Home"), "/hook-token": Reply(status=500)})
    kept.deploy(a=f"seeds: [{server.url}/]\nnotify: [{server.url}/hook-token]")
    kept.crawl("a")
    server.pages["/"] = page("Other")
    kept.crawl("a")
    assert kept.beat() is None and kept.beat(after=600) is None
    email = kept.beat(after=1300)
    assert "a: receiver 1 (http) has been failing for 3" in email and "500" in email
    assert "hook-token" not in email
    assert kept.beat(after=HOUR) is None


def test_lambda_s_own_errors_raise_alarms_and_a_heartbeat_is_not_repeated():
    with MotoStack(RenderImage="image") as stack:
        template = stack.template
        alarms = map(template.properties, template.resources("AWS::CloudWatch::Alarm"))
        watched = {alarm["Dimensions"][0]["Value"] for alarm in alarms if alarm["MetricName"] == "Errors"}
        assert watched == {f"gossamer-{name}Function" for name in ("Heartbeat", "Fetch", "Parse", "Render")}
        assert template.properties("HeartbeatFunction")["EventInvokeConfig"]["MaximumRetryAttempts"] == 0
