import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection

logger = logging.getLogger(__name__)

INTERVAL = 4  # seconds


@contextmanager
def beating(beat: Callable[[], object]) -> Iterator[None]:
    """Call `beat` at intervals from a thread, so that a long step does not look like a death."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(INTERVAL):
            try:
                beat()
            except Error as error:
                logger.warning("Missed a heartbeat: %s", error)
                connection.close()
        connection.close()

    threading.Thread(target=loop, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
