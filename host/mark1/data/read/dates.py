"""One cell as a date or a time of day, in seconds."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from .numbers import Reading

ORDERS = "day first", "month first"

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([AaPp])[Mm])?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(,? .*)?")
# dateutil would make a date of "May" or "12" too, so it gets only what has one of these shapes.
_DATE = re.compile(
    r"[12]\d{3}([-/.]\d\d?[-/.]\d\d?([ T].*)?|[-/]\d\d)|\d\d?/[12]\d{3}|\d{8}T\d.*"
    rf"|(?=.*\d{{4}}).*\b{_MONTH}\b.*|\d\d?[- ]{_MONTH}[- ]\d\d\b.*",
    re.IGNORECASE,
)
_LONGEST = 64


class _FixedCentury(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """POSIX's rule for years of two digits. dateutil's depends on today's date."""
        return year if year >= 100 else year + (1900 if year >= 69 else 2000)


_WORDS = _FixedCentury()


def read_date(cell: str) -> Reading | None:
    """Its seconds since 1970 with the day first and with the month first, or None."""
    if len(cell) > _LONGEST:
        return None
    if (time := _time_of_day(cell)) is not None:
        return Reading((time, time))
    if not (found := _YEAR_LAST.fullmatch(cell)):
        value = _seconds(cell) if _DATE.fullmatch(cell) else None
        return None if value is None else Reading((value, value))
    first, mark, second, year, rest = found.groups("")
    if mark != "/" and len(first + second + year) < 6:
        return None  # 1.2.10 is a version
    time = _time_of_day(rest.lstrip(", "))
    tail = rest.lstrip(",") if time is None else ""

    def seconds(day: str, month: str) -> float | None:
        text = f"{_WORDS.convertyear(int(year))}-{month:0>2}-{day:0>2}{tail}"
        start = _seconds(text) if int(month) <= 12 else None
        return None if start is None else start + (time or 0)

    day_first, month_first = seconds(first, second), seconds(second, first)
    if mark == "." and day_first is not None:
        month_first = None  # nobody who writes dots puts the month first
    return None if day_first is month_first is None else Reading((day_first, month_first))


def _time_of_day(text: str) -> float | None:
    if not (time := _TIME.fullmatch(text)):
        return None
    hours = int(time[1]) % 12 + 12 * (time[4] in "Pp") if time[4] else int(time[1])
    return 3600 * hours + 60 * int(time[2]) + float((time[3] or "0").replace(",", "."))


def _seconds(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = parser.parse(
                text, _WORDS, default=datetime(1970, 1, 1), tzinfos=lambda _, offset: offset or 0
            )
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None
