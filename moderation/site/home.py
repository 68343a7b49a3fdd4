"""The folder that holds all of Ghirbal's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def open_home() -> Path:
    home = Path(os.environ.get("GHIRBAL_HOME") or "~/.ghirbal").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def private_file(path: Path) -> Path:
    """Create the file, if it is missing, for its owner alone: the folder may be open to others."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    with FileLock(home / "secret_key.lock"):
        path = private_file(home / "secret_key")
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
