"""`gossamer repair`: what broke, and the site file with what can be proven mended."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from gossamer.errors import GossamerError, UsageError
from gossamer.findings import Finding
from gossamer.frontier import health
from gossamer.frontier.records import Repair
from gossamer.operations.datastore import Datastore
from gossamer.operations.site_fetcher import SiteFetcher
from gossamer.operations.site_names import is_url
from gossamer.sites.loading import compile_site, find_site
from gossamer.sites.rewriting import rewritten
from gossamer.sites.site_text import as_text, write_text
from gossamer.sites.written_rules import mends_between
from gossamer.stages.context import Context
from gossamer.stages.parse import repairing
from gossamer.stages.repaired_sites import with_repair
from gossamer.store.keys import repair_key

_PATIENCE = 30.0  # seconds of waiting between requests, in all


class Proposal(NamedTuple):
    findings: list[Finding]
    path: Path
    content: bytes  # of the file as it is
    text: str  # with the repair
    is_edited: bool  # the file is not the one that the last run had

    @property
    def diff(self) -> str:
        old, new = as_text(self.content).splitlines(), self.text.splitlines()
        return "\n".join(unified_diff(old, new, str(self.path), str(self.path), lineterm=""))

    def write(self) -> None:
        if self.path.read_bytes() != self.content:
            raise GossamerError(
                f"{self.path} has changed meanwhile, so it was left alone; run the repair again"
            )
        write_text(self.path, self.text, self.content)


def propose(datastore: Datastore, site: str | Path, *, may_fetch: bool = True) -> Proposal:
    """It changes nothing, and fetches only a few pages that broken rules kept out of the archive."""
    if is_url(str(site)):
        raise UsageError(
            "a URL is crawled with no selectors, so there is nothing to repair; give a site file"
        )
    path = find_site(str(site))
    file, content = compile_site(path), path.read_bytes()
    if file.kind != "file":
        raise UsageError(f"{path} is a spider, and only a site file's selectors can be repaired")
    name, frontier, settings = file.settings.name, datastore.frontier, file.settings
    datastore.settings(name)
    run = frontier.run(name)
    running, mends = with_repair(file, frontier.repairs.value(repair_key(name)) or Repair())
    with ExitStack() as stack:
        context = stack.enter_context(closing(Context(datastore.backend, {name: running})))
        fetcher = stack.enter_context(SiteFetcher(running, delay=settings.delay, patience=_PATIENCE))
        is_troubled = health.is_troubled(run.broken, run.health.faults)
        fetch = fetcher.send if may_fetch else None
        result = repairing.work_out(context, name, run, is_troubled=is_troubled, fetch=fetch)
    text = rewritten(as_text(content), path, file.rules, mends_between(file.rules, result.rules, ()))
    is_edited = run.fingerprint != running.settings.fingerprint
    held = {} if is_edited else run.broken
    findings = [*repairing.in_force(mends), *result.findings, *_unexplained(held, result.findings)]
    return Proposal(findings, path, content, text, is_edited)


def _unexplained(broken: Iterable[str], findings: Sequence[Finding]) -> list[Finding]:
    """The held fields of targets in which nothing was found, such as one that reads another page."""
    owners = {finding.part.partition(".")[0] for finding in findings}
    if any(owner.startswith("follow[") for owner in owners):  # a field may hold what a link saved
        return []
    why = "it is held, but no selector of it was found to be at fault"
    return [Finding(field, "unproven", why) for field in broken if field.partition(".")[0] not in owners]
