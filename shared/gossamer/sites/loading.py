"""Finds sites, and compiles them. Errors are SiteError, one `file:line: problem` a line."""

import json
import re
from functools import partial
from hashlib import blake2b
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from gossamer.errors import SiteError, UsageError
from gossamer.sites.site import Compiled
from gossamer.urls import canonical, host_of, origin_of, resolve

SUFFIXES = (".yaml", ".yml", ".py")
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]{0,63}")


def compile_site(path: Path) -> Compiled:
    if path.suffix.lower() == ".py":
        from gossamer.sites.spiders.compiler import compile_spider

        site_name(path)
        return compile_spider(path)
    if path.suffix.lower() not in SUFFIXES:
        hint = "; convert a Spiderman file with `gossamer import`" if path.suffix.lower() == ".xml" else ""
        raise SiteError(f"{path}:1: a site is a .yaml or .py file{hint}")
    from gossamer.sites.compiler.yaml_nodes import read_text

    try:
        text = read_text(path)
    except ValueError as error:
        raise SiteError(str(error)) from None
    return compile_text(text, path)


def compile_text(text: str, path: Path) -> Compiled:
    """Compile YAML as if it were saved at `path`, which gives its name and the base of its own paths."""
    from gossamer.sites.compiler.extends import extended
    from gossamer.sites.compiler.site_file import read_site
    from gossamer.sites.compiler.yaml_nodes import Invalid, parse_yaml, read_text

    name = site_name(path)
    texts = {path: text}  # and its bases, once they are read

    def text_of(file: Path) -> str:
        if file not in texts:
            texts[file] = read_text(file)
        return texts[file]

    def compile_with(file: Path, edited: str) -> Compiled:
        texts[file] = edited
        return read_site(extended(parse_yaml(texts[path], path), text_of), name)

    try:
        return compile_with(path, text)
    except Invalid as error:
        from gossamer.sites.compiler.yaml_mistakes import explained

        file = min(error.problems)[0]
        if file in texts:
            error = explained(error, texts[file], partial(compile_with, file))
        raise SiteError(str(error)) from None
    except RecursionError:
        raise SiteError(f"{path}:1: it is nested too deeply") from None


def compile_url(url: str, kind: str = "page") -> Compiled:
    """A site with one seed and every default, named after its host if the URL is no more than that."""
    from gossamer.sites.compiler.start_keys import checked_url

    try:
        seed = re.sub(r"^(\w+://)[^/?#]*@", r"\1", checked_url(url))
    except ValueError as error:
        raise UsageError(str(error)) from None
    plain = _one_spelling(seed)
    name = host_name(seed) if plain == f"{origin_of(plain)}/" else url_name(seed)
    targets = "" if kind == "page" else f"targets: {{{kind}: {{kind: {kind}}}}}"
    site = compile_text(f"seeds: {json.dumps(url, ensure_ascii=False)}\n{targets}", Path(f"{name}.yaml"))
    return replace(site, settings=replace(site.settings, url=seed))


def host_name(url: str) -> str:
    return re.sub(r"[^A-Za-z0-9.-]+", "-", host_of(_one_spelling(url)))[:64].strip(".-") or "site"


def url_name(url: str) -> str:
    """A name that no other URL has, such as `shop.example-docs-1a2b3c4d`. State is stored under it."""
    plain = _one_spelling(url)
    words = re.findall(r"[a-z0-9]+", unquote(urlsplit(plain).path).lower())
    readable = "-".join([host_name(url), *words])[:55].rstrip(".-")
    return f"{readable}-{blake2b(plain.encode(), digest_size=4).hexdigest()}"


def _one_spelling(url: str) -> str:
    return canonical(resolve(url) or url)


def site_name(path: Path) -> str:
    if not _NAME.fullmatch(path.stem):
        raise SiteError(
            f"{path}:1: a site is named after its file, so rename it "
            "with up to 64 of A-Z, a-z, 0-9, `.`, `_` and `-`"
        )
    return path.stem


def site_files(folder: Path) -> list[Path]:
    """A file that starts with `_` is a base or a module, and not a site.

    A broken link is one, so that it is an error, and is not taken for a site's removal.
    """
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    named = (p for p in paths if p.suffix.lower() in SUFFIXES and not p.name.startswith(("_", ".")))
    return [p for p in named if p.is_file() or (p.is_symlink() and not p.exists())]


def list_sites(folder: Path = Path("sites")) -> list[Path]:
    sites: dict[str, Path] = {}
    for path in site_files(folder):
        if sites.setdefault(path.stem, path) != path:
            raise SiteError(same_name(path, sites[path.stem]))
    return list(sites.values())


def same_name(path: Path, other: Path) -> str:
    advice = "rename one, or start it with `_` if it is a plugin or a base"
    return f"{path}:1: {other.name} has the same name; {advice}"


def find_site(name_or_path: str, folder: Path = Path("sites")) -> Path:
    path = Path(name_or_path).expanduser()
    if path.suffix and path.is_file():
        return path
    sites = list_sites(folder)
    for same in (str, str.lower):
        if found := [site for site in sites if same(name_or_path) in (same(site.stem), same(site.name))]:
            return found[0]
    if path.suffix.lower() in SUFFIXES or len(path.parts) > 1:
        raise UsageError(f"there is no site file {name_or_path}")
    from difflib import get_close_matches

    names = [site.stem for site in sites]
    if close := get_close_matches(name_or_path, names, n=1):
        hint = f"did you mean {close[0]}?"
    elif "." in name_or_path:
        hint = f"for an address, write https://{name_or_path}"
    else:
        hint = f"it holds {', '.join(names)}" if names else "give the path of a .yaml or .py file"
    raise UsageError(f"there is no site {name_or_path} in {folder}/; {hint}")
