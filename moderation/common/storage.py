"""Files that other machines need. Each has one name, in the home and in Django's storage.

By default the storage is the home itself, and nothing is copied.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from moderation.common.files import write_whole


def local(name: str) -> Path:
    return Path(settings.HOME, name)


@contextmanager
def _reaching(name: str) -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # each backend has its own
        raise OSError(f"Cannot reach {name} in the storage: {error}") from error


def publish(name: str) -> None:
    if settings.SHARED_STORAGE:
        with _reaching(name), local(name).open("rb") as file:
            default_storage.delete(name)
            default_storage.save(name, File(file))


def fetch(name: str, *, again: bool = False) -> Path:
    if settings.SHARED_STORAGE and (again or not local(name).exists()):
        local(name).parent.mkdir(parents=True, exist_ok=True)
        with _reaching(name), default_storage.open(name) as file:
            write_whole(local(name), iter(partial(file.read, 2**20), b""))
    return local(name)


def exists(name: str) -> bool:
    with _reaching(name):
        return default_storage.exists(name) if settings.SHARED_STORAGE else local(name).exists()


def delete(name: str) -> None:
    local(name).unlink(missing_ok=True)
    if settings.SHARED_STORAGE:
        with _reaching(name):
            default_storage.delete(name)


def changed_at(folder: str) -> dict[str, float]:
    """Of each file directly in this folder, here or in the storage."""
    found = {f"{folder}/{path.name}": path.stat().st_mtime for path in local(folder).glob("*")}
    if settings.SHARED_STORAGE:
        with _reaching(folder), suppress(FileNotFoundError):
            for name in (f"{folder}/{each}" for each in default_storage.listdir(folder)[1]):
                found[name] = default_storage.get_modified_time(name).timestamp()
    return found
