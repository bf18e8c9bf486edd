"""Writes a run's items or changes as a file, to S3 or a folder."""

import tempfile
from pathlib import Path

from gossamer.frontier.records import Report
from gossamer.settings import Delivery
from gossamer.store.catalogue import Catalogue
from gossamer.store.formats.writing import write_rows


def deliver(catalogue: Catalogue, report: Report, delivery: Delivery) -> str:
    """Return where the file went. Nobody sees half of one."""
    parts = (f"{report.run:06d}", delivery.target, delivery.what)
    place = f"{delivery.to.rstrip('/')}/{report.site}/{'-'.join(filter(None, parts))}.{delivery.format}"
    remote = place.startswith("s3://")
    if not remote:
        Path(place).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=None if remote else Path(place).parent, prefix=".") as scratch:
        path = Path(scratch, "delivery")
        with path.open("wb") as file:
            if delivery.what == "items":
                write_rows(lambda: catalogue.items(delivery.target), delivery.format, file)
            else:
                write_rows(
                    lambda: catalogue.changes(report.run, report.log_parts, delivery.target),
                    delivery.format,
                    file,
                )
        if remote:
            from gossamer.store.aws.delivery import upload

            upload(place, path)
        else:
            path.replace(place)
    return place
