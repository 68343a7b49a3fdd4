"""Log lines: JSON, or plain on a terminal. They hold no key, and no post's text."""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime

_KEY = re.compile(r"ghb_[\w-]+|(?<=[?&]key=)[^&\s]+")  # Perspective's clients put it in the address
_QUERY = re.compile(r"\?\S+")
_TELLING = ("OSError", "OperationalError", "InterfaceError", "UnreadableModel")


def _failure(error: BaseException) -> str:
    """Any other error's message may quote the text that caused it."""
    is_telling = any(kind.__name__ in _TELLING for kind in type(error).__mro__)
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback:\n{frames}{type(error).__qualname__}" + (f": {error}" if is_telling else "")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        message = record.getMessage()
        if error and str(error):
            message = message.replace(repr(error), "…").replace(str(error), "…")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _QUERY.sub("?…", message),
            **({"error": _failure(error)} if error else {}),
        }
        line = {name: _KEY.sub("[key]", text) for name, text in line.items()}
        return " ".join(line.values()) if sys.stderr.isatty() else json.dumps(line)
