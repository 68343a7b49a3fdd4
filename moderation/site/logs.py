"""Log lines never hold a key, though Perspective's clients put theirs in the address."""

import logging
import re

_KEY = re.compile(r"ghb_[\w-]+|(?<=[?&]key=)[^&\s]+")


class Plain(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _KEY.sub("[key]", super().format(record))
