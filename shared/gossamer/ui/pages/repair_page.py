"""A broken site: what is held, its pages before and after, and the two ways out."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gossamer.operations.changed_pages import changed_pages, standing_values
from gossamer.ui.console import this_console, this_datastore
from gossamer.ui.pages.sites_and_runs import Glance, glance, known_site, launch
from gossamer.ui.repair_offers import Offer
from gossamer.ui.workbench import files

pages = Blueprint("repair", __name__, url_prefix="/sites/<name>")
_PAGES_OFFERED = 20


@pages.get("/repair")
def repair(name: str) -> str:
    datastore, seen = this_datastore(), glance(known_site(name))
    if not seen.needs_repair:
        return render_template("repair.html", seen=seen)
    examples = changed_pages(datastore, name, _PAGES_OFFERED)
    asked = (page for page in examples if page.key == request.args.get("page"))
    example = next(asked, examples[0] if examples else None)
    return render_template(
        "repair.html",
        seen=seen,
        offer=_offer(seen),
        examples=examples,
        example=example,
        standing=standing_values(datastore, name, example) if example else {},
    )


@pages.post("/repair/apply")
def apply(name: str) -> ResponseReturnValue:
    """As `gossamer repair --write`. A stack gets the file when it is pushed, so only a folder runs it."""
    console, seen = this_console(), glance(known_site(name))
    offer = console.repairs.take(files.path_of(console.folder, name))  # it refuses a link out of the folder
    if not (offer and offer.proposal and offer.version and offer.version == request.form.get("version")):
        abort(409, "That repair is no longer on offer, so the file was left alone. Look at it again.")
    offer.proposal.write()
    if console.stack or seen.status.held_back or seen.status.open_run:
        return redirect(url_for(".repair", name=name), 303)
    return launch(seen.site, "crawl")


@pages.post("/repair/again")
def again(name: str) -> ResponseReturnValue:
    if file := known_site(name).file:
        this_console().repairs.take(file)
    return redirect(url_for(".repair", name=name), 303)


@pages.post("/repair/accept")
def accept(name: str) -> ResponseReturnValue:
    site = known_site(name)
    if this_datastore().frontier.run(name).number != request.form.get("run", type=int):
        abort(409, f"{name} has run again since, so nothing was accepted. Look at what is held now.")
    return launch(site, "crawl", "--accept")


def _offer(seen: Glance) -> Offer | None:
    """None while a run changes the evidence, or if there is no sound site file to mend."""
    site, may_fetch = seen.site, not seen.status.held_back
    if seen.status.open_run or not site.file or not site.editable or site.problem:
        return None
    basis = seen.last_closed, site.file.stat().st_mtime_ns, may_fetch
    return this_console().repairs.offer(site.file, basis, may_fetch=may_fetch)
