"""URLs as a browser resolves them, and the identity that makes two requests the same page."""

import re
from base64 import urlsafe_b64encode
from fnmatch import fnmatchcase
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote_from_bytes, unquote_plus, unquote_to_bytes

from ada_url import join_url, normalize_url

from gossamer.limits import HOST_LENGTH

_TRACKING = re.compile(
    r"utm_\w+|gclid|gbraid|wbraid|dclid|fbclid|msclkid|yclid|ttclid|twclid|igshid|srsltid"
    r"|mc_cid|mc_eid|mkt_tok|_ga|_gl|_hsenc|_hsmi|jsessionid|phpsessid",
    re.IGNORECASE,
)
# Shopify says with these where in a search a link stood. Alone, each might mean anything on another site.
_SEARCH_TRACKING = ("_pos", "_ss", "_sid", "_fid", "_psq", "_v")
_PATH_PARAMETER = re.compile(r";([^=;/]+)=[^;/]*")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
# An origin, and a path and query in which there is nothing to escape and no segment starts with a dot.
_PLAIN_URL = re.compile(r"(https?://[a-z0-9.:-]+/)((?:[\w~-][\w.~-]*+/?)*+(?:\?[\w.~=&%+-]*)?)", re.ASCII)


def resolve(href: str, base: str | None = None, *, keep_fragment: bool = False) -> str | None:
    """The absolute http(s) URL that a browser would load, or None if there is none."""
    try:
        url = join_url(base, href) if base else _normalized(href)
    except ValueError:
        return None
    if not url.startswith(("https://", "http://")):
        return None
    if len(url) > HOST_LENGTH and len(hostname_of(url)) > HOST_LENGTH:  # hosts go into keys, which are short
        return None
    return url if keep_fragment else url.partition("#")[0]


def resolve_page(href: str, base: str | None = None) -> str | None:
    """As `resolve`, but a route is kept."""
    url = resolve(href, base, keep_fragment=True)
    return url and with_route(url)


def route_of(url: str) -> str:
    """`#/a` or `#!/a`, by which an app names a page. Not `#section`, nor `#/`, the URL's own page."""
    if "#" not in url:
        return ""
    fragment = url.split("#", 2)[1]  # a second is a section of that page
    return f"#{fragment}" if fragment.startswith(("/", "!/")) and fragment.strip("!/?") else ""


def with_route(url: str) -> str:
    """Without any fragment but a route."""
    return url.partition("#")[0] + route_of(url)


def _normalized(url: str) -> str:
    """Each call into ada gives up the GIL, which is dear among a fetcher's threads."""
    plain = _PLAIN_URL.fullmatch(url)
    return _normalized_origin(plain[1]) + plain[2] if plain else normalize_url(url)


_normalized_origin = lru_cache(maxsize=256)(normalize_url)


def host_of(url: str) -> str:
    """`name` or `name:port` of a resolved URL: the unit of politeness."""
    return url.split("/", 3)[2].rpartition("@")[2]


def hostname_of(url: str) -> str:
    """The host without its port. An IPv6 address keeps its brackets."""
    return without_port(host_of(url))


def without_port(host: str) -> str:
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def origin_of(url: str) -> str:
    return f"{url.partition(':')[0]}://{host_of(url)}"


def www_twin(host: str) -> str:
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"


def digest(*parts: str | bytes) -> str:
    """A 96-bit name for some content, safe in keys and file names."""
    joined = b"\0".join([p.encode("utf-8", "surrogatepass") if isinstance(p, str) else p for p in parts])
    return urlsafe_b64encode(blake2b(joined, digest_size=12).digest()).decode()


def canonical(url: str, ignore_params: tuple[str, ...] = ()) -> str:
    """One spelling for all the URLs of a page. For comparing only: request a URL as written."""
    path, _, query = url.partition("#")[0].partition("?")
    if ";" in path:
        path = _PATH_PARAMETER.sub(lambda m: "" if _is_noise(m[1], ignore_params) else m[0], path)
    if "%" in path:
        path = _ESCAPE.sub(_plain_escape, path)
    if not query:
        return path
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    if "_ss=" in query and {"_pos", "_ss"} <= {name for name, _, _ in pairs}:
        ignore_params += _SEARCH_TRACKING
    kept = [
        (_plain_query(name), equals + _plain_query(value))
        for name, equals, value in pairs
        if not _is_noise(unquote_plus(name), ignore_params)
    ]
    # Sorting by name alone keeps `a=1&a=2` apart from `a=2&a=1`, which servers tell apart.
    kept.sort(key=lambda pair: pair[0])
    return f"{path}?{'&'.join(name + value for name, value in kept)}" if kept else path


@lru_cache(maxsize=16_384)
def request_key(
    url: str, method: str = "GET", body: bytes = b"", ignore_params: tuple[str, ...] = (), salt: str = ""
) -> str:
    """A request's identity. `salt` makes the same request a page of its own, as once per referrer."""
    route = canonical(route_of(url)[1:], ignore_params)
    page = canonical(url, ignore_params)
    return digest(method, f"{page}#{route}" if route not in ("", "/", "!/") else page, salt, body)


def _is_noise(name: str, ignore_params: tuple[str, ...]) -> bool:
    return bool(_TRACKING.fullmatch(name)) or any(fnmatchcase(name, pattern) for pattern in ignore_params)


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def _plain_query(text: str) -> str:
    return quote_from_bytes(unquote_to_bytes(text.replace("+", " ")), safe="")
