"""A `curl` command, as a browser's developer tools copy it, read as `self.crawl` keywords."""

import re
import shlex
from base64 import b64encode
from typing import Any

_DATA = {"-d", "--data", "--data-ascii", "--data-binary", "--data-raw"}
_HEADERS = {
    "-A": "User-Agent",
    "--user-agent": "User-Agent",
    "-b": "Cookie",
    "--cookie": "Cookie",
    "-e": "Referer",
    "--referer": "Referer",
}
_IGNORED = {"--compressed", "-L", "--location", "-s", "--silent", "-g", "--globoff"}
_WITH_VALUE = {*_DATA, *_HEADERS, "-H", "--header", "-X", "--request", "-u", "--user", "--url"}
# Browsers write $'...' for text that holds a quote, a line break or `!`. shlex does not know it.
_QUOTED = re.compile(r"""\$'((?:[^'\\]|\\.)*)'|'[^']*'|"(?:[^"\\]|\\.)*"|\\\r?\n|\\.""", re.DOTALL)


def read_curl(command: str) -> tuple[str, dict[str, Any]]:
    """The URL and the keywords. Nothing is run, and `@file` is only text."""
    words = iter(shlex.split(_QUOTED.sub(_plain_quotes, command))[1:])
    urls: list[str] = []
    data: list[str] = []
    options: dict[str, Any] = {"headers": {}}
    for word in words:
        value = next(words, None) if word in _WITH_VALUE else ""
        if value is None:
            raise TypeError(f"the curl option {word} needs a value")
        if word in _DATA:
            data.append(value)
        elif word in _HEADERS:
            options["headers"][_HEADERS[word]] = value
        elif word in ("-H", "--header"):
            name, colon, text = value.partition(":")
            options["headers"][name.strip() if colon else name.rstrip(";")] = text.strip()
        elif word in ("-X", "--request"):
            options["method"] = value
        elif word in ("-u", "--user"):
            options["headers"]["Authorization"] = f"Basic {b64encode(value.encode()).decode()}"
        elif word in ("-k", "--insecure"):
            options["validate_cert"] = False
        elif word == "--url" or not word.startswith("-"):
            urls.append(value or word)
        elif word not in _IGNORED:
            raise TypeError(f"unknown curl option: {word}")
    if len(urls) != 1:
        raise TypeError(f"a curl command must name one URL; this one names {len(urls)}")
    return urls[0], options | ({"data": "&".join(data)} if data else {})


def _plain_quotes(match: re.Match[str]) -> str:
    if match[1] is not None:
        return shlex.quote(match[1].encode("latin-1", "backslashreplace").decode("unicode_escape"))
    return " " if match[0] in ("\\\n", "\\\r\n") else match[0]
