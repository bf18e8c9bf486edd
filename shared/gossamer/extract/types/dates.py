"""Dates as pages write them. A date with a part missing, or with two readings, is not read."""

import re
from datetime import UTC, date, datetime

from gossamer.extract.types.calendars import gregorian_year
from gossamer.extract.types.languages import normal

_ISO = re.compile(
    r"(?:19\d\d|20[0-4]\d)-\d\d-\d\d(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d(?::?\d\d)?)?)?"
)
_UNIX = re.compile(r"\d{9,10}(?:\.\d+)?|(\d{12,13})")
_REASONS = ("not a date", "ambiguous date", "unknown calendar", "unclear time", "unclear time zone")


def read_date(text: str, format: str | None = None, dayfirst: bool | None = None, language: str = "") -> date:
    """The one date in some text; a datetime if a time is given. Raises ValueError."""
    text = normal(text)
    try:
        if format:
            moment = datetime.strptime(text, format)
            moment = moment.replace(year=gregorian_year(moment.year, text, language, numeric=False))
            return moment if re.search("%[HIMXc]", format) else moment.date()
        if unix := _UNIX.fullmatch(text):
            return datetime.fromtimestamp(float(text) / (1000 if unix[1] else 1), UTC)
        if iso := _ISO.fullmatch(text):
            return datetime.fromisoformat(text) if iso[1] else date.fromisoformat(text)
        return _written_for_people(text, dayfirst, language)
    except (ValueError, OverflowError) as error:
        raise ValueError(str(error) if str(error) in _REASONS else "not a date") from None


def _written_for_people(text: str, dayfirst: bool | None, language: str) -> date:
    # Here, so that a site with only ISO dates never loads month names and zones.
    from gossamer.extract.types.days import find_day
    from gossamer.extract.types.times import time_beside

    found = find_day(text, dayfirst, language)
    before, after = text[: found.start], text[found.end :]
    return time_beside(found.day, before, after, found.language) or found.day


def as_datetime(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
