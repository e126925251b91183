"""Dates as the servers read them: their formats and their date math, in milliseconds."""

import calendar
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..errors import UnsupportedError

DEFAULT_FORMAT = "strict_date_optional_time||epoch_millis"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_EPOCH_UNITS = {"epoch_millis": 1, "epoch_second": 1000}
_ZONE = r"(?P<zone>Z|[+-]\d\d(?::?\d\d)?)"
_OPTIONAL_TIME = (
    r"(?P<year>\d{4})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?"
    r"(?:T(?:(?P<hour>\d\d?)(?::(?P<minute>\d\d?)(?::(?P<second>\d\d?)"
    rf"(?:[.,](?P<fraction>\d{{1,9}}))?)?)?{_ZONE}?)?)?"
)
_NAMED = {
    "date": "yyyy-MM-dd",
    "year_month_day": "yyyy-MM-dd",
    "year_month": "yyyy-MM",
    "year": "yyyy",
    "basic_date": "yyyyMMdd",
    "basic_date_time": "yyyyMMdd'T'HHmmss.SSSX",
    "basic_date_time_no_millis": "yyyyMMdd'T'HHmmssX",
    "date_time": "yyyy-MM-dd'T'HH:mm:ss[.SSS]X",
    "date_time_no_millis": "yyyy-MM-dd'T'HH:mm:ssX",
    "date_hour": "yyyy-MM-dd'T'HH",
    "date_hour_minute": "yyyy-MM-dd'T'HH:mm",
    "date_hour_minute_second": "yyyy-MM-dd'T'HH:mm:ss",
    "date_hour_minute_second_millis": "yyyy-MM-dd'T'HH:mm:ss.SSS",
    "date_hour_minute_second_fraction": "yyyy-MM-dd'T'HH:mm:ss.SSS",
}
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_TWO_DIGITS = {"M": "month", "d": "day", "H": "hour", "m": "minute", "s": "second"}
_PATTERN_PART = re.compile(r"'([^']*)'|(([A-Za-z])\3*)|(.)")
_MATH_STEP = re.compile(r"([+-]\d*|/)([yMwdhHms])")
_UNITS = {"w": "weeks", "d": "days", "h": "hours", "H": "hours", "m": "minutes", "s": "seconds"}
_PARTS = ("month", "day", "hour", "minute", "second", "microsecond")
_PARTS_KEPT = {"y": 0, "M": 1, "w": 2, "d": 2, "h": 3, "H": 3, "m": 4, "s": 5}


def milliseconds(value: object, format: str, zone: tzinfo = UTC, round_up: bool = False) -> int:
    """Since 1970. With `round_up`, a time that is left out is the last one. Else a ValueError."""
    text = value.isoformat() if hasattr(value, "isoformat") else str(value)
    for name in format.split("||"):
        if unit := _EPOCH_UNITS.get(name):
            if re.fullmatch(r"-?\d+(\.\d+)?", text):
                exact = int(Decimal(text) * unit) + (unit - 1) * (round_up and "." not in text)
                # Servers read even these as a time of day in the query's zone.
                return (
                    exact if zone is UTC else _since_1970(as_datetime(exact).replace(tzinfo=zone))
                )
        elif found := _expression(name).fullmatch(text):
            try:
                return _since_1970(_moment(found.groupdict(), zone, round_up))
            except ValueError:
                continue
    raise ValueError(f"{value!r:.80} is no date of the format {format}")


def with_math(value: object, format: str, zone: tzinfo = UTC, round_up: bool = False) -> int:
    """Like `milliseconds`, for a query's "now-7d/d" or "2020-01-01||+1M" too."""
    text = str(value)
    if text.startswith("now"):
        moment, steps = datetime.now(zone), text[3:]
    elif "||" in text:
        start, _, steps = text.partition("||")
        moment = as_datetime(milliseconds(start, format, zone)).astimezone(zone)
    else:
        return milliseconds(value, format, zone, round_up)
    if _MATH_STEP.sub("", steps):
        raise ValueError(f"{text!r:.80} is not valid date math")
    for amount, unit in _MATH_STEP.findall(steps):
        if amount != "/":
            moment = _plus(moment, int(amount if amount[1:] else f"{amount}1"), unit)
            continue
        starts = dict(zip(_PARTS, (1, 1, 0, 0, 0, 0), strict=True))
        moment = moment.replace(**{p: starts[p] for p in _PARTS[_PARTS_KEPT[unit] :]})  # type: ignore[arg-type]
        moment -= timedelta(days=moment.weekday() * (unit == "w"))
        if round_up:
            moment = _plus(moment, 1, unit) - _MILLISECOND
    return _since_1970(moment)


def _since_1970(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def as_datetime(since_1970: int) -> datetime:
    """The moment of so many milliseconds."""
    return _EPOCH + since_1970 * _MILLISECOND


def time_zone(name: str) -> tzinfo:
    """A zone from an offset or its name, or a ValueError."""
    if name in ("Z", "UTC"):
        return UTC
    if found := re.fullmatch(r"([+-]\d\d):?(\d\d)?", name):
        minutes = int(name[0] + (found[2] or "0"))
        return timezone(timedelta(hours=int(found[1]), minutes=minutes))
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        raise ValueError(f"unknown time zone {name!r}") from None


def check_format(format: str) -> None:
    """Refuse a format that is not understood here."""
    for name in format.split("||"):
        if name not in _EPOCH_UNITS:
            _expression(name)


def _plus(moment: datetime, amount: int, unit: str) -> datetime:
    if unit in "wd":  # by the calendar, across a change of the clocks
        return moment + timedelta(**{_UNITS[unit]: amount})
    if unit in _UNITS:
        later = moment.astimezone(UTC) + timedelta(**{_UNITS[unit]: amount})
        return later.astimezone(moment.tzinfo)
    year, month = divmod(moment.year * 12 + moment.month - 1 + amount * 12 ** (unit == "y"), 12)
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day)


def _moment(parts: dict[str, str | None], zone: tzinfo, round_up: bool) -> datetime:
    def part(name: str, least: int, most: int) -> int:
        given = parts.get(name)
        if given is None:
            return most if round_up else least
        return _MONTHS.index(given) + 1 if given in _MONTHS else int(given)

    fraction, offset = parts.get("fraction") or ("999" if round_up else ""), parts.get("zone")
    return datetime(
        *(part("year", 1970, 1970), part("month", 1, 1), part("day", 1, 1)),
        *(part("hour", 0, 23), part("minute", 0, 59), part("second", 0, 59)),
        int(fraction.ljust(6, "0")[:6]),
        time_zone(offset) if offset else zone,
    )


@lru_cache(maxsize=64)
def _expression(format: str) -> re.Pattern[str]:
    """A named format, or a pattern of java.time."""
    name = format.removeprefix("strict_")
    if name in ("date_optional_time", "date_optional_time_nanos", "iso8601", "rfc3339_lenient"):
        return re.compile(_OPTIONAL_TIME)
    pieces = []
    for quoted, run, letter, other in _PATTERN_PART.findall(_NAMED.get(name, format)):
        if not run:
            pieces.append({"[": "(?:", "]": ")?"}.get(other) or re.escape(quoted or other))
        elif run in ("yyyy", "uuuu"):
            pieces.append(r"(?P<year>\d{4})")
        elif run == "MMM":
            pieces.append(f"(?P<month>{'|'.join(_MONTHS)})")
        elif letter in _TWO_DIGITS and len(run) <= 2:
            pieces.append(rf"(?P<{_TWO_DIGITS[letter]}>\d{{{len(run)},2}})")
        elif letter == "S":
            pieces.append(r"(?P<fraction>\d{1,9})")
        elif letter in "XxZ":
            pieces.append(_ZONE)
        else:
            raise UnsupportedError(f"the date format {format!r} is not supported")
    try:
        return re.compile("".join(pieces))
    except re.error:
        raise UnsupportedError(f"the date format {format!r} is not supported") from None
