"""OpenAI's moderation endpoint."""

from typing import Any
from uuid import uuid4

from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from moderation.api.base import Scope, first_problem, one_shape
from moderation.api.fields import Several, Text
from moderation.learning import predictions
from moderation.learning.versions import require_live_version
from moderation.review.intake import MAX_BATCH

TASK_OF = {"harassment": "offensive", "hate": "hate", "violence": "violent"}
CATEGORIES = (
    *("harassment", "harassment/threatening", "hate", "hate/threatening"),
    *("illicit", "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent"),
    *("sexual", "sexual/minors", "violence", "violence/graphic"),
)
_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    429: "rate_limit_error",
    503: "server_error",
}


class Input(serializers.Serializer[Any]):
    input = Several(child=Text(allow_blank=True), min_length=1, max_length=MAX_BATCH)


def _texts(body: Any) -> list[str]:
    """A list of strings is several texts. A list of parts is one, as it is for OpenAI."""
    given = body.get("input") if isinstance(body, dict) else None
    if isinstance(given, list) and given and all(isinstance(part, dict) for part in given):
        if not all(
            part.get("type") == "text" and isinstance(part.get("text"), str) for part in given
        ):
            raise exceptions.ValidationError({"input": ["Ghirbal reads only text."]})
        given = "\n".join(part["text"] for part in given)
    (checked := Input(data={"input": [given] if isinstance(given, str) else given})).is_valid(
        raise_exception=True
    )
    return list(checked.validated_data["input"])


def _result(record: predictions.Scored) -> dict[str, Any]:
    """A category that was not judged applies to no input type, which is how OpenAI marks one."""
    judged = {name: task for name, task in TASK_OF.items() if task in record["scores"]}
    judged = {} if record["cannot_judge"] else judged
    flags = {name: name in judged and record["flags"][judged[name]] for name in CATEGORIES}
    return {
        "flagged": any(flags.values()),
        "categories": flags,
        "category_scores": {
            n: record["scores"][judged[n]] if n in judged else 0.0 for n in CATEGORIES
        },
        "category_applied_input_types": {name: ["text"] * (name in judged) for name in CATEGORIES},
        "unsupported_categories": [name for name in CATEGORIES if name not in judged],
        "cannot_judge": record["cannot_judge"],
    }


def _their_shape(error: Exception, context: dict[str, Any]) -> Response | None:
    if response := one_shape(error, context):
        ours = response.data["error"]
        param, message = first_problem(ours)
        code = {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(
            response.status_code, ours["code"]
        )
        kind = _TYPES.get(response.status_code, "invalid_request_error")
        response.data = {"error": {"message": message, "type": kind, "param": param, "code": code}}
    return response


class Moderations(APIView):
    writes = Scope.SCORE
    schema = None

    def get_exception_handler(self) -> Any:
        return _their_shape

    def post(self, request: Request) -> Response:
        texts, version = _texts(request.data), require_live_version()
        results = [_result(record) for record in predictions.at_once(version, texts)]
        return Response(
            {"id": f"modr-{uuid4().hex}", "model": f"ghirbal-{version.pk}", "results": results}
        )
