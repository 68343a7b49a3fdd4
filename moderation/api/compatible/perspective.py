"""Perspective API's endpoints."""

import re
from collections.abc import Collection, Iterator
from hashlib import blake2b
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifiers.data import NO, YES
from moderation.api.base import BearerKey, Scope, first_problem, one_shape
from moderation.api.fields import Text, valid
from moderation.labels import services as labels
from moderation.learning import predictions
from moderation.learning.versions import require_live_version
from moderation.posts.models import Picked
from moderation.posts.services import Incoming, wording
from moderation.review import intake

TASK_OF = {
    "TOXICITY": "offensive",
    "INSULT": "offensive",
    "IDENTITY_ATTACK": "hate",
    "PROFANITY": "vulgar",
    "THREAT": "violent",
}
SOURCE = "perspective"
MAX_BYTES = 20 * 1024
_MAX_SPANS = 100
_SENTENCE = re.compile(r"[^.!?؟\n]+[.!?؟\n]*")
_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_TYPES = (
    "COMMENT_EMPTY",
    "COMMENT_TOO_LONG",
    "NO_REQUESTED_ATTRIBUTES",
    "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
)
_EMPTY, _TOO_LONG, _NO_ATTRIBUTES, _LANGUAGE = _TYPES


class GoogleKey(BearerKey):
    advice = "Send a valid key as ?key=KEY"

    def given(self, request: Request) -> str:
        return (
            request.GET.get("key")
            or request.headers.get("X-Goog-Api-Key")
            or super().given(request)
        )


class Comment(serializers.Serializer[Any]):
    text = Text(10**9, allow_blank=True, default="")


class Call(serializers.Serializer[Any]):
    """Google reads each field's name in either style, and null as absent. Others are ignored."""

    comment = Comment(default=lambda: {"text": ""})
    clientToken = Text(1000, allow_blank=True, required=False)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(_camel(data))


def _camel(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    names = {key: re.sub("_([a-z])", lambda m: m[1].upper(), key) for key in value}
    return {names[key]: _camel(each) for key, each in value.items() if each is not None}


class Wanted(serializers.Serializer[Any]):
    scoreType = serializers.ChoiceField(["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"], required=False)
    scoreThreshold = serializers.FloatField(default=0)


class AnalyzeIn(Call):
    requestedAttributes = serializers.DictField(child=Wanted(), default=dict)
    doNotStore = serializers.BooleanField(default=False)
    spanAnnotations = serializers.BooleanField(default=False)
    dropUnsupportedAttributes = serializers.BooleanField(default=False)


class Value(serializers.Serializer[Any]):
    value = serializers.FloatField(min_value=0, max_value=1, default=0)


class Suggestion(serializers.Serializer[Any]):
    summaryScore = Value(required=False)


class SuggestIn(Call):
    attributeScores = serializers.DictField(child=Suggestion(), allow_empty=False)


def _text_of(asked: dict[str, Any]) -> str:
    text: str = asked["comment"]["text"]
    if not text.strip():
        raise exceptions.ParseError("Comment must be non-empty.", _EMPTY)
    if len(text.encode()) > MAX_BYTES:
        raise exceptions.ParseError(f"Comment text holds at most {MAX_BYTES} bytes.", _TOO_LONG)
    return text


def _require_known(names: Collection[str], tasks: Collection[str]) -> None:
    known = [name for name, task in TASK_OF.items() if task in tasks]
    for name in (name for name in names if name not in known):
        raise exceptions.ParseError(
            f"Ghirbal does not model {name[:50]}. It has: {', '.join(known)}."
        )


def _store(text: str) -> int:
    """Nobody reviews this source by default, since no decision could reach the caller."""
    post = Incoming(text, blake2b(wording(text).encode(), digest_size=12).hexdigest())
    return intake.accept(source=intake.feed_named(SOURCE, reviewed=False), posts=[post])[0].post_id


def _their_shape(error: Exception, context: dict[str, Any]) -> Response | None:
    if response := one_shape(error, context):
        ours, code = response.data["error"], response.status_code
        found = {
            "code": code,
            "message": first_problem(ours)[1],
            "status": _STATUSES.get(code, "INVALID_ARGUMENT"),
        }
        if code not in _STATUSES:
            kind = ours["code"] if ours["code"] in _TYPES else "INVALID_REQUEST"
            found["details"] = [{"@type": _ERROR, "errorType": kind}]
        response.data = {"error": found}
    return response


class _Endpoint(APIView):
    authentication_classes = [GoogleKey]
    schema = None

    def get_exception_handler(self) -> Any:
        return _their_shape


def _echo(asked: dict[str, Any]) -> dict[str, str]:
    return {"clientToken": asked["clientToken"]} if "clientToken" in asked else {}


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _sentences(text: str) -> Iterator[tuple[int, int, str]]:
    """Their places count UTF-16 units, as Perspective's do."""
    for found in list(_SENTENCE.finditer(text))[:_MAX_SPANS]:
        begin, end = (len(text[:place].encode("utf-16-le")) // 2 for place in found.span())
        yield begin, end, found[0]


class Analyze(_Endpoint):
    writes = Scope.SCORE

    def post(self, request: Request) -> Response:
        """`languages` is ignored, since Coral says "en" of every comment."""
        asked, key = valid(AnalyzeIn, request), request.auth
        text, wanted = _text_of(asked), asked["requestedAttributes"]
        if not wanted:
            raise exceptions.ParseError("Missing requested attributes.", _NO_ATTRIBUTES)
        spans = list(_sentences(text)) if asked["spanAnnotations"] else []
        whole, *parts = predictions.at_once(require_live_version(), [text, *(s[2] for s in spans)])
        if not asked["dropUnsupportedAttributes"]:
            _require_known(wanted, whole["scores"])
            if whole["cannot_judge"]:
                raise exceptions.ParseError("Ghirbal judges only text in Arabic script.", _LANGUAGE)
        scores: dict[str, Any] = {}
        for name, own in () if whole["cannot_judge"] else wanted.items():
            task, least = TASK_OF.get(name), own["scoreThreshold"]
            if task in whole["scores"] and whole["scores"][task] >= least:
                scores[name] = {"summaryScore": _probability(whole["scores"][task])}
                if asked["spanAnnotations"]:
                    scores[name]["spanScores"] = [
                        {"begin": begin, "end": end, "score": _probability(part["scores"][task])}
                        for (begin, end, _text), part in zip(spans, parts, strict=True)
                        if not part["cannot_judge"] and part["scores"][task] >= least
                    ]
        if not asked["doNotStore"] and key.may(Scope.SUBMIT):  # type: ignore[union-attr]
            _store(text)
        languages = [] if whole["cannot_judge"] else ["ar"]
        return Response(
            {
                "attributeScores": scores,
                "languages": languages,
                "detectedLanguages": languages,
                **_echo(asked),
            }
        )


class SuggestScore(_Endpoint):
    writes = Scope.SUBMIT

    def post(self, request: Request) -> Response:
        """A score over a half is a yes, and one under it a no. No insult may still be offensive."""
        asked = valid(SuggestIn, request)
        text, given = _text_of(asked), asked["attributeScores"]
        _require_known(given, TASK_OF.values())
        said = {name: own["summaryScore"]["value"] for name, own in given.items() if own}
        answers = {TASK_OF[n]: NO for n, value in said.items() if value < 0.5 and n != "INSULT"}
        answers |= {TASK_OF[name]: YES for name, value in said.items() if value > 0.5}
        if answers:
            labels.check(answers)
            labels.import_labels(labels={_store(text): answers}, picked=Picked.BROWSED)
        return Response(_echo(asked))


@require_safe
def discovery(request: HttpRequest) -> JsonResponse:
    """As much as Google's client libraries need to call the two methods."""
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": f"v1alpha1/comments:{name}",
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": "Message"},
            "response": {"$ref": "Message"},
        }
        for name in ("analyze", "suggestscore")
    }
    root = request.build_absolute_uri("/")
    return JsonResponse(
        {
            "kind": "discovery#restDescription",
            "discoveryVersion": "v1",
            "id": "commentanalyzer:v1alpha1",
            "name": "commentanalyzer",
            "version": "v1alpha1",
            "protocol": "rest",
            "rootUrl": root,
            "baseUrl": root,
            "servicePath": "",
            "parameters": {"key": {"type": "string", "location": "query"}},
            "schemas": {"Message": {"id": "Message", "type": "object", "properties": {}}},
            "resources": {"comments": {"methods": methods}},
        }
    )
