"""Keeps the processes of `ghirbal serve` running, and stops them together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

logger = logging.getLogger(__name__)

_LIFELINE = "GHIRBAL_LIFELINE"
_GRACE = 3  # seconds to finish; a job that is cut short runs again at the next start
_RESTART_PAUSE = 2


def hold_lifeline() -> None:
    """In a supervised process: die, with any children, if the supervisor is killed outright."""

    def watch() -> None:
        os.read(0, 1)  # returns when the supervisor's end of the pipe closes
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(_LIFELINE, None):
        threading.Thread(target=watch, daemon=True).start()


class Supervisor:
    def __init__(self) -> None:
        self._children: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def start(self, *arguments: str) -> None:
        """Run a Ghirbal command in a process group of its own."""
        self._children[arguments] = subprocess.Popen(
            [sys.executable, "-P", "-m", "moderation.site", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {_LIFELINE: "1"},
            start_new_session=True,
        )

    def pids(self) -> dict[tuple[str, ...], int]:
        return {command: child.pid for command, child in self._children.items()}

    def stopped(self) -> list[tuple[str, ...]]:
        return [command for command, child in self._children.items() if child.poll() is not None]

    def keep_running(self) -> None:
        while True:
            time.sleep(_RESTART_PAUSE)
            for command in self.stopped():
                logger.warning("`ghirbal %s` stopped. Starting it again.", " ".join(command))
                _end_group(self._children[command])
                self.start(*command)

    def stop(self) -> None:
        for child in self._children.values():
            child.terminate()
        deadline = time.monotonic() + _GRACE
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))
            _end_group(child)


def _end_group(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies
        os.killpg(child.pid, signal.SIGKILL)
    child.communicate()
