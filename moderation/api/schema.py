"""The OpenAPI description, and the same arranged for the documentation page."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from rest_framework import serializers

from moderation.api.base import BearerKey, scope_for


class Problem(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()

    def get_fields(self) -> Any:
        return super().get_fields() | {"fields": serializers.JSONField(required=False)}


class Error(serializers.Serializer[Any]):
    error = Problem()


class Bearer(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerKey
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(openapi.AutoSchema):
    def get_operation(self, *arguments: Any, **options: Any) -> Any:
        if operation := super().get_operation(*arguments, **options):
            content = {
                "application/json": {"schema": self.resolve_serializer(Error, "response").ref}
            }
            error = {"description": "An error", "content": content}
            operation["responses"] |= {"4XX": error, "503": error}
            operation["x-scope"] = str(scope_for(self.view, self.method))
        return operation


@cache
def description() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


def operations() -> Iterator[dict[str, Any]]:
    for path, methods in description()["paths"].items():
        for method, own in methods.items():
            reply = next(r for status, r in own["responses"].items() if status.startswith("2"))
            query = [each for each in own.get("parameters", []) if each["in"] == "query"]
            yield {
                "method": method.upper(),
                "path": path,
                "id": own["operationId"],
                "scope": own["x-scope"],
                "description": own.get("description", ""),
                "query": [_row(p["name"], p["schema"] | p, p.get("required")) for p in query],
                "body": list(_rows(_json_of(own.get("requestBody", {})))),
                "reply": list(_rows(_json_of(reply), marks_required=False)),
            }


def _json_of(part: dict[str, Any]) -> dict[str, Any]:
    return dict(part.get("content", {}).get("application/json", {}).get("schema", {}))


def _resolved(schema: dict[str, Any]) -> dict[str, Any]:
    inner = next(iter(schema.get("allOf") or schema.get("oneOf") or []), schema)
    name = inner.get("$ref", "").rpartition("/")[2]
    return {**description()["components"]["schemas"].get(name, {}), **schema}


def _rows(
    schema: dict[str, Any], prefix: str = "", marks_required: bool = True
) -> Iterator[dict[str, Any]]:
    schema = _resolved(schema)
    for name, own in schema.get("properties", {}).items():
        own = _resolved(own)
        yield _row(prefix + name, own, marks_required and name in schema.get("required", []))
        inner = f"{prefix}{name}{'[]' if 'items' in own else ''}."
        yield from _rows(own.get("items", own), inner, marks_required)


def _row(name: str, schema: dict[str, Any], required: object) -> dict[str, Any]:
    values = " | ".join(str(value) for value in schema.get("enum", []) if value)
    kind = (values or schema.get("format") or schema.get("type", "any")) + " | null" * schema.get(
        "nullable", 0
    )
    return {
        "name": name,
        "kind": kind,
        "required": required,
        "note": "" if values else schema.get("description", ""),
    }
