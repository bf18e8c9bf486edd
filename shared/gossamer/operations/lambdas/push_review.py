"""The parse function's answer to `gossamer push`: whether the sites can run here, and what would change."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from gossamer.errors import GossamerError
from gossamer.frontier import takeover
from gossamer.frontier.tables import Frontier
from gossamer.operations.lambdas.deployed_sites import MODULES, DeployedSites, Manifest, read_manifest
from gossamer.operations.lambdas.load_check import check_loading
from gossamer.operations.lambdas.pushed_sites import SitesInForce, unpack
from gossamer.operations.project.package import files_in
from gossamer.sites.site import Compiled

_DEPLOY = "run `sam build && sam deploy`"
# The keys that users write, for the settings that go by another name.
_KEYS = {
    "schedules": "schedule",
    "obey_robots": "robots",
    "repairs_itself": "repair",
    "http": "request options",
    "options": "request options",
    "scope": "hosts or URL rules",
    "source": "code",
    **dict.fromkeys(("keys", "keep", "gone_after", "types", "listings"), "targets"),
}
_DERIVED = ("fingerprint", "listing_pages", "reads_referrer", "logs_in", "declares_all_fields", "triggers")


class Review(Struct):
    layer: str
    etag: str  # of the push that it was compared with
    refusal: str = ""
    added: list[str] = []
    removed: list[str] = []
    changed: dict[str, list[str]] = {}
    files: list[str] = []  # modules and data that differ
    paused: list[str] = []  # those removed that have a pause of their own

    @property
    def differs(self) -> bool:
        return bool(self.added or self.removed or self.changed or self.files)


def review(sites: SitesInForce, frontier: Frontier, name: str) -> Review:
    folder = unpack(sites.pushes.proposed(name))
    try:
        _check_layer(read_manifest(sites.deployed), read_manifest(folder))
        check_loading(folder)
        new = DeployedSites(folder)
        changed = {n: parts for n in new if n in sites and (parts := changed_parts(sites[n], new[n]))}
        added, removed = sorted(new.keys() - sites.keys()), sorted(sites.keys() - new.keys())
        for site in (*added, *changed):
            takeover.check(frontier, new[site].settings)
        files = _changed_files(sites.folder / MODULES, folder / MODULES)
        others = [file for file in files if file.rpartition(".")[0] not in (*added, *removed, *changed)]
        controls = frontier.controls()
        paused = [site for site in removed if site in controls.exceptions and controls.is_paused(site)]
        return Review(sites.layer, sites.etag, "", added, removed, changed, others, paused)
    except GossamerError as error:
        return Review(sites.layer, sites.etag, str(error))
    finally:
        shutil.rmtree(folder)


def _check_layer(deployed: Manifest, pushed: Manifest) -> None:
    if pushed.library != deployed.library:
        raise GossamerError(
            f"the stack runs another version of Gossamer; push with the one that was deployed, or {_DEPLOY}"
        )
    if lacking := sorted({*pushed.requirements} - {*deployed.requirements}):
        raise GossamerError(f"the stack was not built with {', '.join(lacking)}; for packages, {_DEPLOY}")


def changed_parts(old: Compiled, new: Compiled) -> list[str]:
    """Only numbers and flags are shown. Any text may be a token, and this ends up in CI's logs."""
    before, after = dict(_parts(old)), dict(_parts(new))
    found = []
    for name in dict.fromkeys([*after, *before]):
        pair = before.get(name), after.get(name)
        if pair[0] != pair[1] and name not in _DERIVED:
            is_plain = all(isinstance(value, int | float | None) for value in pair)
            values = (
                " {} -> {}".format(*(str(v).removesuffix(".0").lower() for v in pair)) if is_plain else ""
            )
            found.append(_KEYS.get(name, name.removeprefix("spec.")) + values)
    if not found and old.settings != new.settings:
        found.append("code")  # of a module that it imports
    return list(dict.fromkeys(found))


def _parts(site: Compiled) -> Iterator[tuple[str, Any]]:
    yield from structs.asdict(site.settings).items()
    yield "plugins", site.plugins
    for name, value in site.spec.items():
        yield "spec.targets" if name == "targets" else name, value


def _changed_files(old: Path, new: Path) -> list[str]:
    before, after = ({name: path.read_bytes() for name, path in files_in(f).items()} for f in (old, new))
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
