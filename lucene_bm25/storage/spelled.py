"""Numbers and dates that were saved as text. Only what can mean one thing is read."""

import re
from datetime import date, datetime

_LONGEST = 48
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:([-/.:])(\d\d?)\2(\d\d?)|\s?[年년]\s?(\d\d?)\s?[月월]\s?(\d\d?)\s?[日号일]?)"
    r"(?:(?:T|\s*)(?<!\d)(\d\d?)(:\d\d.*))?"
)
_MONTH_NAMED = re.compile(
    r"(?:[a-z]{3,9}, )?(?:(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]{3,9})\.?[ -]"
    r"|([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? )(\d{4})( .*|)",
    re.IGNORECASE,
)
_HALF_DAY = re.compile(r"(.*?) ?([ap])m", re.IGNORECASE)
_UNCLEAR = re.compile(
    r"[0-3]?\d([-/.])[0-3]?\d\1[12]\d{3}(?: \d\d?:.*)?|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])"
)
# A leading zero marks a code, such as a postcode. A float holds 15 digits exactly.
_NUMBER = re.compile(r"([-+]?(?:0|[1-9]\d{0,14})(?:\.\d+)?)|([1-9]\d{3})\s?[年년]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}

# A quick test that most other text fails.
may_be_value = re.compile(r"\s*[-+−－＋]?\d|[A-Za-z]{3,9}[.,]? (?:[A-Za-z]{3,9}\.? )?\d").match


def as_moment(value: object) -> date | None:
    """A date or datetime from itself, or from text like 2024-03-01, 2024/3/1 or 1 March 2024."""
    if not isinstance(value, str):
        return value if isinstance(value, date) else None
    text = _cleaned(value)
    if not (match := _YEAR_FIRST.fullmatch(text) or _YEAR_FIRST.fullmatch(_year_first(text))):
        return None
    year, _, month, day, cjk_month, cjk_day, hour, time = match.groups()
    iso = f"{year}-{month or cjk_month:0>2}-{day or cjk_day:0>2}"
    try:
        if hour is None:
            return date.fromisoformat(iso)
        if (half := _HALF_DAY.fullmatch(time)) and 1 <= int(hour) <= 12:
            hour, time = str(int(hour) % 12 + 12 * (half[2] in "pP")), half[1]
        return datetime.fromisoformat(f"{iso}T{hour:0>2}{re.sub(' (GMT|UTC)$', 'Z', time)}")
    except ValueError:
        return None


def as_number(text: str) -> float | None:
    """The number that text such as "2021", "２０２１年" or "19.99" can only mean, else None."""
    if not (match := _NUMBER.fullmatch(_cleaned(text))):
        return None
    return float(match[1] or match[2]) + 0.0


def is_unclear_date(text: str) -> bool:
    """Whether it is like 01/03/2024, which countries read differently, or 2024-03."""
    return bool(_UNCLEAR.fullmatch(_cleaned(text)))


def _cleaned(text: str) -> str:
    """A short text without the spaces around it, and with ASCII's digits and signs."""
    if len(text) > _LONGEST:
        return ""
    if not text.isascii():
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text.translate(_FULL_WIDTH))
    return text.strip()


def _year_first(text: str) -> str:
    """2024-3-1 for a date with the English name of its month; otherwise nothing."""
    if match := _MONTH_NAMED.fullmatch(text):
        day, name, name_first, day_second, year, time = match.groups()
        for month, full in enumerate(_MONTHS, 1):
            if full.startswith((name or name_first).lower()):
                return f"{year}-{month}-{day or day_second}{time}"
    return ""
