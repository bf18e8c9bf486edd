"""Debian's HTML manuals, served on loopback."""

import mimetypes
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.server import Reply

POSTGRESQL = Path("/usr/share/doc/postgresql-doc-15/html")


def serve_manual(serve, folder):
    if not (folder / "index.html").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{folder} is missing; install its Debian package"
        )

    def file(hit):
        path = folder / unquote(urlsplit(hit.path).path).lstrip("/")
        return (
            Reply(path.read_bytes(), type=mimetypes.guess_type(path)[0])
            if path.is_file()
            else Reply(status=404)
        )

    server = serve()
    server.fallback = file
    return server
