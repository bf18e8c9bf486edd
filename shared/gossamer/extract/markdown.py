"""HTML as Markdown that keeps code blocks and tables, and drops heading permalinks."""

import re
from typing import Any

from markdownify import MarkdownConverter

from gossamer.extract.cleaning import drop_elements, wrapped_copy
from gossamer.extract.document import Element
from gossamer.extract.text import HIDDEN, visible_text
from gossamer.extract.values import markup_of
from gossamer.urls import resolve

_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([\w+#-]+)")
_PERMALINK_CLASS = re.compile(r"headerlink|permalink|anchor|hash-link|id_link", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "caption", "figcaption")
_DEEPEST = 100  # the converter recurses


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Any, text: str, parent_tags: Any) -> str:
        code = text.strip("\n").rstrip()
        if not code:
            return ""
        # A longer fence than any inside, so that the code cannot end its own block.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
        return f"\n\n{fence}{_language(el)}\n{code}\n{fence}\n\n"

    def convert_td(self, el: Any, text: str, parent_tags: Any) -> str:
        return str(super().convert_td(el, re.sub(r"(?<!\\)\|", r"\\|", text), parent_tags))  # type: ignore[misc]

    convert_th = convert_td

    def escape(self, text: str, parent_tags: Any) -> str:
        """Text that looks like a tag must not become one when the Markdown is shown."""
        escaped: str = super().escape(text, parent_tags)  # type: ignore[misc]
        return re.sub(r"<(?=[a-zA-Z/!?])", r"\\<", escaped)


_converter = _Converter(heading_style="atx", bullets="-", table_infer_header=True, escape_underscores=False)


def markdown_of(element: Element, base: str) -> str:
    root = wrapped_copy(element)
    drop_elements(root, root.iter(*HIDDEN, "svg", "button"))
    drop_elements(root, filter(_is_permalink, root.iter("a")))
    for inner in root.iter("a", "img"):
        name = "href" if inner.tag == "a" else "src"
        if (written := inner.get(name)) is not None:
            url = resolve(written, base, keep_fragment=True)
            if url and not (written.startswith("#") and list(inner.iterancestors(*_HEADINGS))):
                inner.set(name, url.replace("(", "%28").replace(")", "%29"))
            elif not written.startswith(("mailto:", "tel:")):
                del inner.attrib[name]
        inner.attrib.pop("title", "")
    drop_elements(root, (image for image in root.iter("img") if not image.get("src")))
    _flatten_below(root, _DEEPEST)
    return _converter.convert(markup_of(root)).strip()


def _is_permalink(link: Element) -> bool:
    if "#" not in link.get("href", ""):
        return False
    words = re.search(r"\w", visible_text(link))
    marked = _PERMALINK_CLASS.search(link.get("class", ""))
    if words:
        return bool(marked) and visible_text(link).lower() in ("link", "permalink", "anchor")
    return link.find(".//img") is None and bool(marked or list(link.iterancestors(*_HEADINGS)))


def _language(pre: Any) -> str:
    for element in (pre, pre.find("code"), *list(pre.parents)[:2]):
        if element is not None and (found := _LANGUAGE.search(" ".join(element.get("class") or ()))):
            return found[1]
    return ""


def _flatten_below(root: Element, depth: int) -> None:
    level = [root]
    for _ in range(depth):
        if not (level := [child for element in level for child in element if len(child)]):
            return
    for element in level:
        element.text = visible_text(element)
        del element[:]
