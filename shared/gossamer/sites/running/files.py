"""Downloads that a field names."""

import re

from gossamer.urls import canonical, digest

_EXTENSION = re.compile(r"\.[a-z0-9]{1,5}$")


def file_path(url: str) -> str:
    """Known before the download, safe whatever the URL holds, and distinct even where case is ignored."""
    name = url.partition("?")[0].rpartition("/")[2].lower()
    extension = found[0] if (found := _EXTENSION.search(name)) else ""
    stem = re.sub(r"(?:%..|[^a-z0-9])+", "-", name.removesuffix(extension)).strip("-")[:40]
    return f"{stem or 'file'}-{digest(canonical(url))}{extension}"
