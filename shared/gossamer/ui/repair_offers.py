"""What `gossamer repair` would say of each site, worked out in the background, since it can take minutes."""

import threading
from dataclasses import dataclass
from pathlib import Path

from gossamer.errors import GossamerError
from gossamer.operations.datastore import open_datastore
from gossamer.operations.repair import Proposal, propose
from gossamer.ui.isolation import Isolation
from gossamer.urls import digest

_SECONDS = 300.0  # a repair keeps its own limits, well inside this


@dataclass
class Offer:
    """It has neither a proposal nor an error until the work is done."""

    basis: object  # what it was worked out from
    proposal: Proposal | None = None
    error: str | None = None

    @property
    def version(self) -> str | None:
        """Names the edit, so that only the one which was shown is applied."""
        return digest(self.proposal.diff) if self.proposal and self.proposal.diff else None


class RepairOffers:
    def __init__(self, data: Path | None, stack: str | None, isolation: Isolation) -> None:
        self._where = data, stack
        self._isolation = isolation
        self._lock = threading.Lock()
        self._offers: dict[Path, Offer] = {}

    def offer(self, file: Path, basis: object, *, may_fetch: bool) -> Offer:
        """The work starts again whenever `basis` is not what it was."""
        with self._lock:
            offer = self._offers.get(file)
            if offer is None or offer.basis != basis:
                offer = self._offers[file] = Offer(basis)
                threading.Thread(target=self._work_out, args=(offer, file, may_fetch), daemon=True).start()
            return offer

    def take(self, file: Path) -> Offer | None:
        """Return the offer, and forget it."""
        return self._offers.pop(file, None)

    def _work_out(self, offer: Offer, file: Path, may_fetch: bool) -> None:
        try:
            offer.proposal = self._isolation.call(
                _propose, *self._where, file, may_fetch, seconds=_SECONDS, lane=("repair", file)
            )
        except GossamerError as error:
            offer.error = str(error)


def _propose(data: Path | None, stack: str | None, file: Path, may_fetch: bool) -> Proposal:
    with open_datastore(data, stack) as datastore:
        return propose(datastore, file, may_fetch=may_fetch)
