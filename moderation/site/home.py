"""The folder that holds all of Ghirbal's state."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any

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


def storage_at(address: str, home: Path) -> dict[str, Any]:
    """The entry of `STORAGES` for a folder, or for s3://bucket/prefix."""
    if not address.startswith("s3://"):
        folder = Path(address).expanduser().resolve()
        if address and folder == home:
            raise ValueError("GHIRBAL_STORAGE is the home itself, so leave it unset.")
        options: dict[str, Any] = {"location": folder if address else home}
        options |= {"file_permissions_mode": 0o660, "directory_permissions_mode": 0o770}
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": options}
    if not find_spec("storages"):
        raise ValueError("S3 needs one more library: pip install 'django-storages[s3]'")
    bucket, _, prefix = address.removeprefix("s3://").partition("/")
    options = {"bucket_name": bucket, "location": prefix.strip("/"), "max_memory_size": 2**24}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
