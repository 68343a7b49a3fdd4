from collections.abc import Iterable
from pathlib import PurePath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".jsonl": "application/jsonl; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download(name: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(chunks, _TYPES[PurePath(name).suffix.lower()], headers=headers)
