"""The types of fields. Each raises ValueError, with a short reason, for a value that is not one."""

import re
from collections.abc import Callable
from typing import Any

from gossamer.extract.document import Document
from gossamer.extract.field_spec import FieldType
from gossamer.extract.html.hrefs import absolute
from gossamer.extract.html.text import spaced_text
from gossamer.extract.html.tree import AnyElement, XmlElement
from gossamer.extract.types import BREAK
from gossamer.extract.types.machine_text import MachineText
from gossamer.extract.values import address_of, html_element_of, markup_of, text_of

# `1299`, `$12.5` and `£1,299.00` read the same in every language.
_PLAIN_NUMBER = re.compile(r"[$£€]?([0-9]{1,15}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}(?=\.))(\.[0-9][0-9]?)?")
_FIGURES = re.compile(r"[-+\d\s.,:/]+")
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "n", "off", "0"), False)


def to_text(value: Any, page: Document) -> str:
    return text_of(value.tree if isinstance(value, Document) and value.format != "json" else value)


def to_number(value: Any, page: Document, decimal: str | None = None) -> int | float | None:
    if isinstance(value, bool | dict | list):
        raise ValueError("not a number")
    if isinstance(value, int | float):
        return value
    if isinstance(value, AnyElement):
        value = _machine_text(value) or spaced_text(value, BREAK, BREAK)
    text = text_of(value)
    if decimal != "," and (plain := _PLAIN_NUMBER.fullmatch(text.strip())):
        return float(plain[1].replace(",", "") + plain[2]) if plain[2] else int(plain[1])
    from gossamer.extract.types.numbers import read_number

    # A price that a script holds ready to show, as `1.299 €`, is written for people after all.
    is_machines = isinstance(value, MachineText) and _FIGURES.fullmatch(text)
    return read_number(text, decimal, "" if is_machines else page.language) if text.strip() else None


def _machine_text(element: AnyElement) -> MachineText | None:
    """What an element tells programs that its value is."""
    if element.tag in ("data", "meter"):
        text = element.get("value")
    else:
        is_marked = element.tag == "meta" or element.get("itemprop") or element.get("property")
        text = element.get("content") if is_marked else None
    return MachineText(text) if text and text.strip() else None


def unsplit_numbers(find: Callable[[str], list[str]], text: str, element: AnyElement) -> list[str]:
    """What a regex finds in an element's text, unless it glued `<b>32</b><sup>59</sup>` into 3259."""
    found = find(text)
    apart = re.sub(rf"(?<!\d){BREAK}++|{BREAK}++(?!\d)", "", spaced_text(element, " ", BREAK))
    glued = {run.replace(BREAK, "") for run in re.findall(rf"[\d{BREAK}]+", apart) if BREAK in run}
    if glued and any(glued.intersection(re.findall(r"\d+", part)) for part in found):
        raise ValueError("not a number")
    return found


def to_integer(value: Any, page: Document, decimal: str | None = None) -> int | None:
    number = to_number(value, page, decimal)
    if number is not None and number % 1:
        raise ValueError("not an integer")
    return None if number is None else int(number)


def to_date(
    value: Any,
    page: Document,
    date_format: str | None = None,
    dayfirst: bool | None = None,
    timed: bool = False,
) -> str | None:
    from gossamer.extract.types.dates import as_datetime, read_date

    if isinstance(value, AnyElement) and not date_format:
        value = value.get("datetime") or _machine_text(value) or value
    text = text_of(value)
    if not text.strip():
        return None
    # The words of a date are in some language wherever they stand, but a program's figures are not.
    is_machines = isinstance(value, MachineText) and _FIGURES.fullmatch(text) and "/" in text
    try:
        day = read_date(text, date_format, dayfirst, "" if is_machines else page.language)
    except ValueError as error:
        if date_format or str(error) != "not a date":
            raise
        return _relative_date(text, page, timed)
    return (as_datetime(day) if timed else day).isoformat()


def _relative_date(text: str, page: Document, timed: bool) -> str:
    from gossamer.extract.types.dates import as_datetime
    from gossamer.extract.types.relative_dates import read_relative

    try:
        found = read_relative(text, page.response.fetched_at, page.language, timed)
    except OverflowError:
        found = None
    if not found:
        raise ValueError("not a date")
    written = (as_datetime(found.value) if timed else found.value).isoformat() if found.value else None
    page.estimates.add((written, found.first.isoformat(), found.last.isoformat()))
    if written is None:
        raise ValueError("too vague a date")
    return written


def to_datetime(value: Any, page: Document, **options: Any) -> str | None:
    return to_date(value, page, timed=True, **options)


def to_url(value: Any, page: Document) -> str | None:
    href = text_of(value)
    if isinstance(value, AnyElement):
        inner = value.find(".//a[@href]")
        found = address_of(value) or address_of(inner) or written_url(value)
        if href and not found:
            raise ValueError("not a URL")
        href = found or ""
    if not href.strip():
        return None
    url = absolute(href, page, keep_fragment=True)
    if url is None:
        raise ValueError("not a URL")
    return url


def written_url(element: AnyElement) -> str | None:
    """An element's text, if that is meant as an address. "Next" is a valid relative URL, but is not."""
    text = text_of(element)
    meant = isinstance(element, XmlElement) or text.startswith(("http://", "https://", "/"))
    return text if text and meant else None


def to_boolean(value: Any, page: Document) -> bool | None:
    word = text_of(value).strip().lower()
    if word and word not in _BOOLEANS:
        raise ValueError("not a boolean")
    return _BOOLEANS.get(word)


def to_html(value: Any, page: Document) -> str:
    if isinstance(value, XmlElement) and not len(value):
        return value.text or ""
    # A <body> stands for its content, which has no one element around it.
    return markup_of(value, inner=isinstance(value, AnyElement) and value.tag == "body")


def to_markdown(value: Any, page: Document) -> str:
    from gossamer.extract.html.markdown import markdown_of

    return markdown_of(html_element_of(value), page.base)


TYPES: dict[FieldType, Callable[..., Any]] = {
    "text": to_text,
    "number": to_number,
    "integer": to_integer,
    "date": to_date,
    "datetime": to_datetime,
    "url": to_url,
    "boolean": to_boolean,
    "html": to_html,
    "markdown": to_markdown,
}
