"""Which calls of `self.crawl` are the same task."""

from hashlib import md5

from gossamer.urls import canonical, digest, request_key


def md5string(text: str | bytes) -> str:
    return md5(text.encode() if isinstance(text, str) else text, usedforsecurity=False).hexdigest()


def task_key(url: str, method: str = "GET", body: bytes = b"", ignore_params: tuple[str, ...] = ()) -> str:
    """As `request_key`, but a fragment or a differently written query makes another task."""
    page, mark, fragment = url.partition("#")
    if page.startswith("data:"):
        return digest(url)
    respelt = "?" in page and not ignore_params and canonical(page) != page
    return request_key(page, method, body, ignore_params, url if respelt else mark + fragment)


def default_taskid(url: str, method: str, body: bytes) -> str:
    """The id that a script sees. For a GET it is the one that pyspider gives."""
    return md5string(url if method == "GET" and not body else f"{method} {url} ".encode() + body)
