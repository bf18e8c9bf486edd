"""An element's text as a reader sees it."""

from lxml import etree

from gossamer.extract.document import Element

HIDDEN = frozenset({"script", "style", "template", "head", "title", "iframe", "noembed", "noframes"})
BLOCKS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol
    optgroup option p pre section select summary table tbody td textarea tfoot th thead tr ul""".split()  # noqa: SIM905
)


def visible_text(element: Element) -> str:
    """No script or style, a space between blocks and cells, and white space collapsed."""
    return " ".join((spaced_text(element) if len(element) else element.text or "").split())


def spaced_text(element: Element, gap: str = " ", inline_gap: str = "") -> str:
    """The visible text with its white space as written, and `gap` around each inner block."""
    parts = [element.text or ""]
    add = parts.append
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    next(walk)
    for event, node in walk:
        if event == "start":
            tag = node.tag
            if tag in HIDDEN:
                walk.skip_subtree()
            else:
                add(gap if tag in BLOCKS else inline_gap)
                add(node.text or "")
        elif node is not element:
            add(gap if node.tag in BLOCKS else inline_gap)
            add(node.tail or "")
    return "".join(parts)
