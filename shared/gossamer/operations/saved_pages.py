"""A page that the user saved to a file."""

import gzip
import zlib
from pathlib import Path

from gossamer import limits
from gossamer.errors import UsageError


def read_saved(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            body = file.read(limits.BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(
            f"cannot read {path}: {reason}. A page is a saved file, or a URL with https://"
        ) from None
    if len(body) > limits.BODY_BYTES:
        raise UsageError(f"{path} is larger than {limits.BODY_BYTES // limits.MB} MB")
    return body
