"""Reads pretrained word vectors: fastText's `.bin`, and word2vec's text and binary formats."""

import os
import shutil
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from classifiers.errors import BadSetting
from classifiers.text.normalize import normalize
from classifiers.vectors import cache
from classifiers.vectors.tables import KEY_PROFILE, Table, unit

HUB = "hf://"
_FASTTEXT = (793712314).to_bytes(4, "little")
_NOT_READ = {
    b"\x80": "It is a pickle, such as AraVec's .mdl, and could run code. Export it with gensim's "
    "save_word2vec_format.",
    b"PK\x03\x04": "It is a zip archive. Unpack it, and name the vectors inside.",
}


def load(setting: str, place: str, most: int, folder: Path | None) -> Table:
    """The first `most` words of the file at `place`, which is the value of `setting`."""
    try:
        path = _fetch(place)
        name = f"file-{sha256(bytes(path)).hexdigest()[:16]}"
        origin = np.array([path.stat().st_size, path.stat().st_mtime_ns, most])
        if table := cache.read(folder, name, lambda stored: np.array_equal(stored, origin)):
            return table
        table = _table(_read(path, most), most)
    except Exception as error:  # gensim and the hub have no common base of errors
        wanted = f"a file of word vectors on this server, or {HUB}owner/repository/file"
        raise BadSetting.cannot_load(setting, place, wanted, error) from error
    cache.write(folder, name, table, origin)
    return table


def _fetch(place: str) -> Path:
    if not place.startswith(HUB):
        return Path(place).expanduser().absolute()
    from huggingface_hub import hf_hub_download

    parts = place.removeprefix(HUB).split("/", 2)
    if len(parts) < 3:
        raise ValueError(f"A file on the hub is written {HUB}owner/repository/file.")
    return Path(hf_hub_download("/".join(parts[:2]), parts[2]))


def _read(path: Path, most: int) -> Any:
    from gensim import utils
    from gensim.models import KeyedVectors, fasttext

    with utils.open(os.fspath(path), "rb") as file:  # it unpacks .gz and .bz2
        start = file.read(4096)
    for mark, cause in _NOT_READ.items():
        if start.startswith(mark):
            raise ValueError(cause)
    if start.startswith(_FASTTEXT):
        with TemporaryDirectory() as scratch:
            if path.suffix in (".gz", ".bz2"):  # gensim would read the matrix without unpacking it
                with (
                    utils.open(os.fspath(path), "rb") as packed,
                    Path(scratch, "bin").open("wb") as plain,
                ):
                    shutil.copyfileobj(packed, plain)
                path = Path(scratch, "bin")
            return fasttext.load_facebook_vectors(os.fspath(path))
    header, _, rest = start.partition(b"\n")
    if [part.isdigit() for part in header.split()] != [True, True]:
        raise ValueError("Its first line must hold the number of words and their size.")
    first_vector = rest.partition(b" ")[2][: 2 * int(header.split()[1])]
    binary = bool(first_vector.strip(b"0123456789.eE+- \r\n"))
    return KeyedVectors.load_word2vec_format(
        os.fspath(path), binary=binary, limit=most, unicode_errors="ignore"
    )


def _table(loaded: Any, most: int) -> Table:
    """Files list the commonest words first, so of two spellings the commoner one stays."""
    rows: dict[str, int] = {}
    for row, key in enumerate(
        normalize([w or "" for w in loaded.index_to_key[:most]], KEY_PROFILE)
    ):
        if key and " " not in key:
            rows.setdefault(key, row)
    vectors = loaded.vectors[list(rows.values())]
    if not any("ء" <= key[0] <= "ي" for key in rows):
        raise ValueError("It holds no Arabic words in UTF-8.")
    if not np.isfinite(vectors).all():
        raise ValueError("Some of its values are not numbers.")
    return Table.of(list(rows), unit(vectors))
