import re
from datetime import UTC, datetime, timedelta

from dateutil import parser
from django.utils import timezone

_EXCEL_DAYS = re.compile(r"[3-5]\d{4}(\.\d+)?")
_TWO_GUESSES = ((False, datetime(2001, 1, 1)), (True, datetime(2002, 2, 2)))


def read_time(text: str) -> datetime | None:
    """The moment that `text` names, or None if it names none or could name two."""
    text = text.strip()
    try:
        if text.isdecimal() and len(text) in (10, 13):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        moment = _parse(text) if len(text) < 64 else None
        if moment is None or not 1970 < moment.year < 3000:
            return None
        return (moment if moment.tzinfo else timezone.make_aware(moment)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _parse(text: str) -> datetime | None:
    if _EXCEL_DAYS.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # The readings differ if day and month could swap, or if a part of the date is missing.
        year_first = text[:4].isdecimal()
        readings = {
            parser.parse(text, default=default, dayfirst=day_first and not year_first)
            for day_first, default in _TWO_GUESSES
        }
        return readings.pop() if len(readings) == 1 else None
