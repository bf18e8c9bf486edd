"""Rows as a file for the browser to save."""

import tempfile
from collections.abc import Iterable

from flask import Response, abort, send_file

from gossamer.store.export.cells import Row
from gossamer.store.export.formats import FORMATS, write_rows
from gossamer.store.export.layout import Layout


def as_download(rows: Iterable[Row], format: str, layout: Layout, *name_parts: str | None) -> Response:
    """The file is written first, so that a failure is a message and never half a download."""
    if format not in FORMATS:
        abort(404, f"{format} is not a format.")
    file = tempfile.TemporaryFile()  # noqa: SIM115 - closed once it has been sent
    write_rows(lambda: rows, format, file, layout)
    file.seek(0)
    filename = "".join(filter(str.isprintable, f"{'-'.join(filter(None, name_parts))}.{format}"))
    media_type = FORMATS[format].media_type.partition(";")[0]
    response = send_file(file, media_type, as_attachment=True, download_name=filename)
    response.headers["Cache-Control"] = "no-store"
    return response
