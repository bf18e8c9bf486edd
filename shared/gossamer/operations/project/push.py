"""Put a folder of sites on a stack, with no deploy."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import convert

from gossamer.errors import GossamerError, UsageError
from gossamer.operations.lambdas.deployed_sites import read_manifest
from gossamer.operations.lambdas.needs import unmet
from gossamer.operations.lambdas.push_review import Review
from gossamer.operations.project.catalog import build_catalog
from gossamer.store.aws.stack import Stack, open_stack
from gossamer.urls import digest


@dataclass
class Proposal:
    """Sites that the stack has tried, and that are not yet in force."""

    stack: Stack
    zipped: bytes
    review: Review

    def push(self) -> None:
        self.stack.pushes(self.review.layer).replace(self.review.etag, self.zipped)
        # The question about removals may have waited for any time.
        if _settled(open_stack(self.stack.name)).outputs["Library"] != self.review.layer:
            raise GossamerError("a deploy has just replaced the stack's sites; push again")
        with suppress(GossamerError):  # the push holds, and the next heartbeat does this too
            self.stack.invoke_seed({"publish": True})


def propose(sites: Path, stack_name: str) -> Proposal:
    """Raises GossamerError if the sites cannot run there."""
    with tempfile.TemporaryDirectory() as scratch:
        catalog = Path(scratch, "catalog")
        build_catalog(sites, catalog)
        needs = read_manifest(catalog).needs
        zipped = Path(shutil.make_archive(str(catalog), "zip", catalog)).read_bytes()
    stack = _settled(open_stack(stack_name))
    if lacking := list(unmet(needs, {**stack.parameters, **stack.outputs})):
        raise UsageError("\n".join([*lacking, "Nothing was pushed. Set that in samconfig.toml, and deploy."]))
    name = digest(zipped)
    stack.pushes(stack.outputs["Library"]).propose(name, zipped)
    review = convert(stack.invoke("Parse", {"review": name}), Review)
    if review.refusal:
        raise UsageError(f"{review.refusal}\nNothing was pushed.")
    return Proposal(stack, zipped, review)


def _settled(stack: Stack) -> Stack:
    if stack.status.endswith("_IN_PROGRESS"):
        raise GossamerError(f"stack {stack.name} is {stack.status}; push when that has ended")
    if "SitesBucket" not in stack.outputs:
        raise GossamerError(f"stack {stack.name} runs a Gossamer with no push; run `sam build && sam deploy`")
    return stack
