"""HTML as Markdown that keeps code blocks and tables, and drops heading permalinks."""

import re
from itertools import islice
from typing import Any

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml import etree

from gossamer.extract.cleaning import drop_elements, wrapped_copy
from gossamer.extract.document import Element
from gossamer.extract.text import HIDDEN, visible_text
from gossamer.extract.values import markup_of
from gossamer.urls import resolve

_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([\w+#-]+)")
_PERMALINK_CLASS = re.compile(r"headerlink|permalink|anchor|hash-link|id_link", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "caption", "figcaption")
_CODE = ("pre", "code", "kbd", "samp")
_DEEPEST = 50  # the converter cuts off what is much deeper

# The converter escapes either too little or every hyphen. So what would turn text into emphasis,
# code, a link or a tag is escaped here, with a noncharacter that stands in for the backslash.
_BACKSLASH = "\ufdd0"
_MARKUP = re.compile(r"[*`]|<(?![\s\d=])|\](?=[(:]|$)")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufdd0\ufffe\uffff]")
_MARKED_TEXT = etree.XPath(
    "descendant::text()[" + " or ".join(f"contains(., '{mark}')" for mark in f"*`<]\\{_BACKSLASH}") + "]"
)
_OPTIONS = ConversionOptions(
    autolinks=False,
    bullets="-",
    compact_tables=True,
    expand_abbreviations=False,
    extract_metadata=False,
    hidden_content="all",  # as in a field's text
    include_blockquote_citations=False,
    preprocessing=PreprocessingOptions(enabled=False),
)


def markdown_of(element: Element, base: str) -> str:
    root = wrapped_copy(element)
    drop_elements(root, root.iter(*HIDDEN, "svg", "button"))
    drop_elements(root, filter(_is_permalink, root.iter("a")))
    etree.strip_tags(root, "video", "audio", "source", "mark")
    for inner in root.iter("a", "img"):
        _keep_only_address(inner, base)
    drop_elements(root, (image for image in root.iter("img") if not image.get("src")))
    for pre in root.iter("pre"):
        pre.set("class", f"language-{language}" if (language := _language(pre)) else "")
    _flatten_below(root, _DEEPEST)
    _escape_text(root)
    return (convert(markup_of(root), _OPTIONS).content or "").replace(_BACKSLASH, "\\").strip()


def _is_permalink(link: Element) -> bool:
    if "#" not in link.get("href", ""):
        return False
    words = re.search(r"\w", visible_text(link))
    marked = _PERMALINK_CLASS.search(link.get("class", ""))
    if words:
        return bool(marked) and visible_text(link).lower() in ("link", "permalink", "anchor")
    return link.find(".//img") is None and bool(marked or list(link.iterancestors(*_HEADINGS)))


def _keep_only_address(element: Element, base: str) -> None:
    name = "href" if element.tag == "a" else "src"
    written, alt = element.get(name), element.get("alt")
    element.attrib.clear()
    if alt:
        element.set("alt", re.sub(r"[<>\[\]\\`]", " ", _UNWRITABLE.sub("", alt)).strip())
    if written is None or (written.startswith("#") and list(element.iterancestors(*_HEADINGS))):
        return
    url = (
        written
        if re.fullmatch(r"(?:mailto|tel):[\w@.+%-]+", written)
        else resolve(written, base, keep_fragment=True)
    )
    if url:
        element.set(name, url.replace("(", "%28").replace(")", "%29"))


def _language(pre: Element) -> str:
    for element in (pre, pre.find("code"), *islice(pre.iterancestors(), 2)):
        if element is not None and (found := _LANGUAGE.search(element.get("class", ""))):
            return found[1]
    return ""


def _escape_text(root: Element) -> None:
    texts: Any = _MARKED_TEXT(root)
    for node, place in {(text.getparent(), "tail" if text.is_tail else "text") for text in texts}:
        holder = node.getparent() if place == "tail" else node
        if holder.tag not in _CODE and next(holder.iterancestors(*_CODE), None) is None:
            plain = _UNWRITABLE.sub("", getattr(node, place) or "").replace("\\", _BACKSLASH * 2)
            setattr(node, place, _MARKUP.sub(rf"{_BACKSLASH}\g<0>", plain))


def _flatten_below(root: Element, depth: int) -> None:
    level = [root]
    for _ in range(depth):
        if not (level := [child for element in level for child in element if len(child)]):
            return
    for element in level:
        element.text = _UNWRITABLE.sub("", visible_text(element))
        del element[:]
